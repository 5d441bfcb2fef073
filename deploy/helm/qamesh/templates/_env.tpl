{{/* For each of the values under files, the setting that names each key of its Secret. */}}
{{- define "qamesh.files" -}}
rpcTLS: {QAMESH_RPC_CERT: tls.crt, QAMESH_RPC_KEY: tls.key, QAMESH_RPC_CA: ca.crt}
natsCreds: {QAMESH_NATS_CREDS: nats.creds}
natsCA: {QAMESH_NATS_CA: ca.crt}
natsTLS: {QAMESH_NATS_CERT: tls.crt, QAMESH_NATS_KEY: tls.key}
{{- end -}}

{{/* The keys of existingSecret that each need brings. */}}
{{- define "qamesh.keys" -}}
all:
  QAMESH_NATS_URL: required
  QAMESH_REDIS_URL: required
  QAMESH_RPC_TOKEN: {{ if .Values.files.rpcTLS }}optional{{ else }}required{{ end }}
database:
  QAMESH_DATABASE_URL: required
s3:
  QAMESH_S3_URL: required
  QAMESH_S3_ENDPOINT: optional
  AWS_REGION: optional
  AWS_ACCESS_KEY_ID: optional
  AWS_SECRET_ACCESS_KEY: optional
sealing:
  QAMESH_SEALING_KEY: required
remote:
  QAMESH_GRID_URL: optional
  QAMESH_CDP_URL: optional
  QAMESH_SANDBOX_URL: optional
  SANDBOX_API_KEY: optional
gateway:
  QAMESH_ENCRYPTION_KEYS: required
  QAMESH_S3_PUBLIC_URL: optional
  QAMESH_ADMIN_EMAIL: optional
  QAMESH_ADMIN_PASSWORD: optional
models:
  ANTHROPIC_API_KEY: optional
  OPENAI_API_KEY: optional
  CEREBRAS_API_KEY: optional
  GEMINI_API_KEY: optional
{{- end -}}

{{/* A container's env. It takes the root and a service. */}}
{{- define "qamesh.env" -}}
{{- $root := index . 0 -}}
{{- $s := index . 1 -}}
{{- $models := $root.Values.models -}}
{{- $env := dict
  "QAMESH_LISTEN" (printf "0.0.0.0:%d" (int $s.port)) "QAMESH_OPS_LISTEN" "0.0.0.0:9090" "QAMESH_DATA_DIR" "/data"
  "QAMESH_DRAIN" (printf "%ds" (int $s.drainSeconds)) "QAMESH_ADVERTISE" (dict "fieldRef" (dict "fieldPath" "status.podIP")) -}}
{{- if eq $s.name "gateway" -}}
  {{- $_ := set $env "QAMESH_PUBLIC_URL" (include "qamesh.publicURL" $root) -}}
{{- else -}}
  {{- $_ := set $env "QAMESH_WORKERS" (int $s.workers | toString) -}}
{{- end -}}
{{- if or (has "models" $s.needs) (has "gateway" $s.needs) -}}
  {{- $env = merge $env (dict "QAMESH_MODEL" $models.text "QAMESH_MODEL_URL" $models.textURL "QAMESH_VISION_MODEL" $models.vision "QAMESH_VISION_MODEL_URL" $models.visionURL) -}}
{{- end -}}
{{- range $kind, $settings := include "qamesh.files" $root | fromYaml -}}
  {{- if get $root.Values.files $kind -}}
    {{- range $setting, $key := $settings -}}
      {{- $_ := set $env $setting (printf "/etc/qamesh/%s/%s" (lower $kind) $key) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $keys := include "qamesh.keys" $root | fromYaml -}}
{{- range $need := append $s.needs "all" -}}
  {{- range $key, $how := get $keys $need -}}
    {{- $_ := set $env $key (dict "secretKeyRef" (dict "name" $root.Values.existingSecret "key" $key "optional" (eq $how "optional"))) -}}
  {{- end -}}
{{- end -}}
{{- range $name, $value := $s.env -}}
  {{- $_ := set $env $name $value -}}
{{- end -}}
{{- range $name, $value := $env }}
{{- if $value }}
- name: {{ $name }}
  {{ ternary "valueFrom" "value" (kindIs "map" $value) }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end -}}
