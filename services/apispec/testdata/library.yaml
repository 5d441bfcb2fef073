openapi: 3.0.3
info: { title: Library }
servers:
  - url: https://{region}.books.example/{version}
    variables: { region: { default: eu }, version: { default: v2 } }
security: [{ key: [] }]
paths:
  /shelves:
    post:
      operationId: addShelf
      requestBody:
        content:
          application/xml: {}
          application/json:
            schema:
              required: [code, size]
              properties:
                code: { type: string, pattern: '^SH-\d{4}$', required: true }
                size: { type: integer, minimum: 0, exclusiveMinimum: true }
      responses:
        201:
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/Shelf" } } }
  /shelves/{shelfId}:
    delete:
      responses: { 204: {} }
  /shelves/{shelfId}/cover:
    put:
      requestBody:
        content:
          multipart/form-data:
            schema: { properties: { picture: { type: string, format: binary } } }
      responses: { 204: {} }
  /loans:
    post:
      security: []
      requestBody:
        content:
          application/json:
            example: { remark: "${HOME} {uuid}", shelf_id: 7 }
            schema:
              required: [shelf_id, isbn, remark]
              properties: { shelf_id: { type: integer }, isbn: { type: string, minLength: 10 }, remark: { type: string } }
      responses: { 201: {} }
  /members/{id}:
    parameters: [{ name: id, in: path, example: 12 }]
    get:
      responses: { 200: { content: { application/json: { schema: { $ref: "#/components/schemas/Gone" } } } } }
    patch:
      responses: { 200: {} }
    delete:
      responses: { 204: {} }
  /fines/{fineId}:
    get:
      responses: { 200: {} }
  /cache/purge:
    post:
      responses: { 204: {} }
  /import:
    post:
      requestBody: { required: true, content: { application/xml: {} } }
      responses: { 204: {} }
  /knots:
    post:
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Knot" } } } }
      responses: { 201: {} }
  /broken:
    get:
      parameters: [{ $ref: "#/components/parameters/Gone" }]
      responses: { 200: {} }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Library }
  schemas:
    Knot: { required: [next], properties: { next: { $ref: "#/components/schemas/Knot" } } }
    Shelf:
      required: [id, pin]
      properties:
        id: { type: integer }
        pin: { writeOnly: true }
        label: { type: string, nullable: true, enum: [new] }
