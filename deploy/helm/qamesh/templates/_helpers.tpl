{{/* Short enough for a service's name, and KEDA's prefix, to fit in 63 characters. */}}
{{- define "qamesh.name" -}}
{{- ternary .Release.Name (printf "%s-qamesh" .Release.Name) (contains "qamesh" .Release.Name) | trunc 36 | trimSuffix "-" -}}
{{- end -}}

{{/* Every service with its defaults filled in, and what follows from them, as YAML. */}}
{{- define "qamesh.services" -}}
{{- $all := dict -}}
{{- $keda := .Values.keda -}}
{{- range $name, $own := .Values.services -}}
  {{- $s := mergeOverwrite (deepCopy $.Values.defaults) $own -}}
  {{- $agent := not (has $name (list "gateway" "coordinator" "browser-host")) -}}
  {{- $scaled := and $keda.enabled (or $agent (and (eq $name "browser-host") (ne $keda.prometheus.address ""))) -}}
  {{- if and $scaled (or (lt (int $s.replicas) 1) (lt (int $s.maxReplicas) (int $s.replicas))) -}}
    {{- fail (printf "services.%s: with KEDA, replicas must be from 1 to maxReplicas" $name) -}}
  {{- end -}}
  {{- $selector := dict "app.kubernetes.io/name" "qamesh" "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $name -}}
  {{- $labels := merge (include "qamesh.labels" $ | fromYaml) $selector -}}
  {{- $_ := set $all $name (merge (dict
    "name" $name "fullName" (printf "%s-%s" (include "qamesh.name" $) $name) "agent" $agent "scaled" $scaled
    "port" (ternary 8080 7000 (eq $name "gateway")) "selector" $selector "labels" $labels) $s) -}}
{{- end -}}
{{- toYaml $all -}}
{{- end -}}

{{- define "qamesh.selector" -}}
app.kubernetes.io/name: qamesh
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "qamesh.labels" -}}
{{ include "qamesh.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "qamesh.publicURL" -}}
{{- if .Values.publicURL -}}
{{ .Values.publicURL }}
{{- else if .Values.ingress.enabled -}}
http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}
{{- else -}}
http://127.0.0.1:8080
{{- end -}}
{{- end -}}
