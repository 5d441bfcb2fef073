apiVersion: v2
name: qamesh
description: Runs browser tests written in plain English. NATS, PostgreSQL, Redis and S3 are not included.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
