{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $services := include "qamesh.services" . | fromYaml }}
{{- /* Nobody dials an agent: its tasks come from NATS. */}}
{{- $callers := dict "coordinator" (list "gateway") "browser-host" (without (keys $services) "browser-host" | sortAlpha) }}
{{- range $s := $services }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $s.fullName }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $s.labels | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- toYaml $s.selector | nindent 6 }}
  policyTypes: [Ingress{{ if eq $s.name "browser-host" }}, Egress{{ end }}]
  ingress:
    {{- if eq $s.name "gateway" }}
    - ports: [{port: {{ $s.port }}}]
      {{- with $policy.gatewayFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- with get $callers $s.name }}
    - ports: [{port: {{ $s.port }}}]
      from:
        - podSelector:
            matchLabels: {{- include "qamesh.selector" $ | nindent 14 }}
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: {{ toJson . }}}
    {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{port: 9090}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  {{- if eq $s.name "browser-host" }}
  egress:
    {{- /* A node's own DNS cache has a link-local address. */}}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        {{- /* With some network plugins, no ipBlock matches a pod. */}}
        - namespaceSelector: {}
        {{- range $everywhere := list "0.0.0.0/0" "::/0" }}
        - ipBlock:
            cidr: {{ quote $everywhere }}
            except:
              {{- range $policy.browserHostDeny }}
              {{- if eq (contains ":" .) (contains ":" $everywhere) }}
              - {{ quote . }}
              {{- end }}
              {{- end }}
        {{- end }}
    {{- with $policy.browserHostAllow }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
