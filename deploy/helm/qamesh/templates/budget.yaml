{{- range $s := include "qamesh.services" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $s.fullName }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $s.labels | nindent 4 }}
spec:
  {{- /* It rounds up, so even an only replica can be evicted. */}}
  maxUnavailable: 25%
  {{- /* While an edge is down no pod is ready, which would block every drain. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml $s.selector | nindent 6 }}
{{- end }}
