existingSecret: keys
images: {tag: "1.0", pullSecrets: [pull]}
models: {text: openai/small, textURL: "http://models/v1", vision: openai/large, visionURL: "http://models/v1"}
files: {rpcTLS: rpc, natsCreds: creds, natsCA: authority, natsTLS: client}
defaults:
  env: {OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector:4318", OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf}
  podAnnotations: {team: qa}
  serviceAccountAnnotations: {team: qa}
  priorityClassName: tests
  nodeSelector: {pool: tests}
  tolerations: [{key: tests, operator: Exists}]
services:
  discovery: {workers: 5, replicas: 2, maxReplicas: 30}
service: {appProtocol: kubernetes.io/h2c}
ingress: {enabled: true, className: proxy, host: qa.example.com, tlsSecret: qa}
networkPolicy:
  gatewayFrom: [{podSelector: {matchLabels: {app: proxy}}}]
  browserHostAllow: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]
keda:
  enabled: true
  nats: {monitoringEndpoint: "nats:8222"}
  prometheus: {address: "http://prometheus:9090", authentication: prometheus, authModes: bearer}
podMonitor: {enabled: true, labels: {release: monitoring}}
