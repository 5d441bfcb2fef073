{{- $keda := .Values.keda }}
{{- range $s := include "qamesh.services" . | fromYaml }}
{{- if $s.scaled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $s.fullName }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $s.labels | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $s.fullName }}}
  {{- /* Never none: a step would wait for a poll and a pod. */}}
  minReplicaCount: {{ int $s.replicas }}
  maxReplicaCount: {{ int $s.maxReplicas }}
  triggers:
    {{- if $s.agent }}
    {{- /* Lag counts the tasks in hand as well as those that wait. */}}
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: {{ required "keda.nats.monitoringEndpoint is needed" $keda.nats.monitoringEndpoint | quote }}
        useHttps: {{ quote $keda.nats.useHttps }}
        account: {{ quote $keda.nats.account }}
        stream: QAMESH_TASKS
        consumer: {{ $s.name }}
        lagThreshold: {{ int $s.workers | quote }}
    {{- else }}
    {{- /* Every coordinator reports the same depths. */}}
    {{- $flows := printf `sum(max by (state) (qamesh_queue_depth{queue="flows", namespace="%s", pod=~"%s-coordinator-.*"}))` $.Release.Namespace (include "qamesh.name" $) }}
    - type: prometheus
      metadata:
        serverAddress: {{ quote $keda.prometheus.address }}
        query: {{ default $flows $keda.prometheus.query | quote }}
        threshold: {{ int $s.workers | quote }}
        {{- /* No answer must not be taken for no flows. */}}
        ignoreNullValues: "false"
        {{- with $keda.prometheus.authModes }}
        authModes: {{ quote . }}
        {{- end }}
      {{- with $keda.prometheus.authentication }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}
