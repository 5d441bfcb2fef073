{{- range $s := include "qamesh.services" . | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $s.fullName }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $s.labels | nindent 4 }}
spec:
  {{- /* An upgrade would reset what KEDA has set. */}}
  {{- if not $s.scaled }}
  replicas: {{ int $s.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- toYaml $s.selector | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $s.labels | nindent 8 }}
      {{- with $s.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $s.fullName }}
      automountServiceAccountToken: false
      {{- /* A Service named qamesh-something would set QAMESH_ variables. */}}
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $s.drainSeconds 30 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      {{- with $.Values.images.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $s $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- toYaml $s.selector | nindent 14 }}
        {{- end }}
      containers:
        - name: qamesh
          image: {{ printf "%s:%s" (get $.Values.images $s.image) (default $.Chart.AppVersion $.Values.images.tag) | quote }}
          imagePullPolicy: {{ $.Values.images.pullPolicy }}
          args: [serve, {{ $s.name }}]
          env: {{- include "qamesh.env" (list $ $s) | trim | nindent 12 }}
          ports:
            - {name: api, containerPort: {{ $s.port }}}
            - {name: ops, containerPort: 9090}
          {{- /* Only readiness asks about the edges: a restart would not bring one back. */}}
          startupProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if eq $s.name "gateway" }}
          {{- /* Proxies go on sending for a moment after a pod is told to stop. */}}
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources: {{- toYaml $s.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
            {{- range $kind, $secret := $.Values.files }}
            {{- if $secret }}
            - {name: {{ lower $kind }}, mountPath: /etc/qamesh/{{ lower $kind }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: {{ $s.scratchSize }}}}
        - {name: data, emptyDir: {sizeLimit: {{ $s.scratchSize }}}}
        {{- range $kind, $settings := include "qamesh.files" $ | fromYaml }}
        {{- with get $.Values.files $kind }}
        - name: {{ lower $kind }}
          secret:
            secretName: {{ quote . }}
            defaultMode: 288 # 0440
            {{- /* The Secret with an authority's certificate may hold a server's key too. */}}
            items:
              {{- range $settings }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
        {{- end }}
        {{- end }}
{{- end }}
