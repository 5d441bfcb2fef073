{{- /* The other services find each other in Redis. */}}
{{- $s := (include "qamesh.services" . | fromYaml).gateway }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $s.fullName }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $s.labels | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- toYaml $s.selector | nindent 4 }}
  ports:
    - name: api
      port: {{ .Values.service.port }}
      targetPort: api
      {{- with .Values.service.appProtocol }}
      appProtocol: {{ quote . }}
      {{- end }}
