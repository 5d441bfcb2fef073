openapi: 3.1.0
info: { title: Fernhill Coffee, version: "1" }
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /coffees:
    get:
      operationId: listCoffees
      security: []
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 50 } }
      responses:
        "200":
          description: The coffees on sale.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Coffee" } }
        "400": { $ref: "#/components/responses/Problem" }
  /coffees/{coffeeId}:
    get:
      operationId: getCoffee
      security: []
      parameters:
        - { name: coffeeId, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: One coffee.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Coffee" }
        "404": { $ref: "#/components/responses/Problem" }
  /subscriptions:
    post:
      operationId: subscribe
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Subscription" }
      responses:
        "201": { $ref: "#/components/responses/Subscription" }
        "401": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
  /subscriptions/{subscriptionId}:
    parameters:
      - { name: subscriptionId, in: path, required: true, schema: { type: integer } }
    get:
      operationId: getSubscription
      responses:
        "200": { $ref: "#/components/responses/Subscription" }
        "401": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
    patch:
      operationId: changeSubscription
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Terms" }
      responses:
        "200": { $ref: "#/components/responses/Subscription" }
        "401": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
    delete:
      operationId: cancelSubscription
      responses:
        "204": { description: It is gone. }
        "401": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  responses:
    Subscription:
      description: The subscription as it now stands.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Subscription" }
    Problem:
      description: Why the request was refused.
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { type: string } } }
  schemas:
    Coffee:
      type: object
      required: [id, name, price_cents]
      properties:
        id: { type: string }
        name: { type: string }
        notes: { type: string }
        price_cents: { type: integer, minimum: 0 }
    Terms:
      type: object
      properties:
        name: { type: string, minLength: 1, maxLength: 40 }
        coffee: { type: string, enum: [morning-ember, midnight-oil, highland-bloom, cocoa-canyon, quiet-hours, harbor-mist] }
        bags: { type: integer, minimum: 1, maximum: 12 }
        note: { type: string }
    Subscription:
      allOf:
        - $ref: "#/components/schemas/Terms"
        - required: [id, name, coffee, bags]
          properties:
            id: { type: integer, readOnly: true }
