{{- if .Values.ingress.enabled }}
{{- $s := (include "qamesh.services" . | fromYaml).gateway }}
{{- $host := required "ingress.host is needed" .Values.ingress.host | quote }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $s.fullName }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $s.labels | nindent 4 }}
  {{- with .Values.ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - {hosts: [{{ $host }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $s.fullName }}
                port: {name: api}
{{- end }}
