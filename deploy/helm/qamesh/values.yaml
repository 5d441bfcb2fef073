# No image is published: build both from deploy/Dockerfile, and push them where the cluster can pull them.
images:
  slim: qamesh-slim
  browser: qamesh-browser
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# The Secret with the edges' addresses and all keys. docs/deploy.md lists them.
existingSecret: qamesh

# The address in links and SAML. With an Ingress, the default is its host.
publicURL: ""

models:
  text: "" # PROVIDER/NAME
  textURL: ""
  vision: ""
  visionURL: ""

# Names of Secrets, each optional, that every service mounts.
files:
  rpcTLS: "" # tls.crt, tls.key, ca.crt: mutual TLS, with the DNS name "qamesh" for server and client use
  natsCreds: "" # nats.creds
  natsCA: "" # ca.crt
  natsTLS: "" # tls.crt, tls.key: a client certificate

# What each service has unless it says otherwise. Maps are merged, and lists replaced.
defaults:
  image: slim
  # Which secrets it gets besides those of NATS, Redis and gRPC: database, s3, sealing, remote, gateway, models.
  needs: [models]
  replicas: 1 # with KEDA, the fewest
  maxReplicas: 10
  # Tasks, flows or browser slots at once. KEDA adds a replica for each such number.
  workers: 64
  drainSeconds: 20
  # More settings, such as OTEL_EXPORTER_OTLP_ENDPOINT. They override the chart's.
  env:
    QAMESH_LOG_LEVEL: warn
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  scratchSize: 1Gi # for each of /tmp and /data
  podAnnotations: {}
  serviceAccountAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Each but the first three is an agent.
services:
  gateway:
    needs: [database, s3, sealing, gateway]
    replicas: 2
  coordinator:
    needs: [database, s3]
    replicas: 2
    workers: 1000
  browser-host:
    image: browser
    needs: [s3, sealing, remote]
    workers: 2
    drainSeconds: 300
    resources:
      requests: {cpu: "2", memory: 2Gi}
      limits: {memory: 4Gi}
    scratchSize: 8Gi
  interpretation: {}
  navigation: {needs: []}
  discovery: {}
  healing: {}
  verification: {needs: [models, s3]}
  rca: {}
  testgen: {needs: [models, s3], workers: 4}
  ticket: {needs: [s3, sealing], workers: 4}
  figma: {needs: [models, s3, sealing], workers: 4}
  apispec: {needs: [models, s3], workers: 4}
  codegen: {needs: [s3], workers: 4}
  performance: {needs: [models, s3], workers: 4}
  video:
    image: browser # It has ffmpeg.
    needs: [models, s3]
    workers: 1
    resources:
      requests: {cpu: "1", memory: 512Mi}
      limits: {memory: 2Gi}

# The gateway's.
service:
  type: ClusterIP
  port: 8080
  appProtocol: "" # kubernetes.io/h2c has some proxies pass gRPC
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: true
  # Peers that may reach the API. With none, anyone may.
  gatewayFrom: []
  # Peers that may read /metrics and /status. With none, nobody may.
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # What browser hosts may not reach: link-local addresses, and the clouds' metadata services outside them.
  browserHostDeny: [169.254.0.0/16, 100.100.100.200/32, "fe80::/10", "fd00:ec2::254/128", "fd20:ce::254/128"]
  # More egress rules for browser hosts.
  browserHostAllow: []

keda:
  enabled: false
  # Agents scale on their consumers' lag.
  nats:
    monitoringEndpoint: "" # HOST:8222
    account: QAMESH # "$G" if the server has no accounts
    useHttps: false
  # Browser hosts scale on flows that wait or run. Without an address, they are not scaled.
  prometheus:
    address: ""
    query: "" # needed only if the series lack the labels namespace and pod
    authentication: "" # the name of a TriggerAuthentication
    authModes: ""

podMonitor:
  enabled: false
  interval: 15s
  labels: {}
