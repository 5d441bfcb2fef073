# What the OpenAPI document says besides the protos.
openapiOptions:
  file:
    - file: qamesh/gateway/v1/access.proto
      option:
        info: { title: qamesh, version: v1 }
        securityDefinitions:
          security:
            key: { type: TYPE_API_KEY, in: IN_HEADER, name: Authorization, description: "Bearer, a space, and an API key." }
        security:
          - securityRequirement: { key: {} }
