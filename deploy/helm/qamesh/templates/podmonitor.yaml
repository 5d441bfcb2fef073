{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "qamesh.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "qamesh.labels" . | fromYaml) .Values.podMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "qamesh.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: ops, interval: {{ .Values.podMonitor.interval }}}
{{- end }}
