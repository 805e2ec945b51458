openapi: 3.1.0
info:
  title: mmd
  description: Typed records from web pages, by declarative wrappers.
security: [{}, {token: []}]

paths:
  /api/wrappers:
    get:
      operationId: listWrappers
      summary: List the wrappers, by name.
      responses:
        "200":
          description: Each wrapper in brief.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/WrapperSummary"}}
        default: &error {$ref: "#/components/responses/Error"}

  /api/wrappers/{name}:
    get:
      operationId: getWrapper
      summary: Describe one wrapper after inheritance.
      parameters: &name
        - {name: name, in: path, required: true, schema: {type: string}, example: web_page}
      responses:
        "200":
          description: The wrapper, with its fields and their rules.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Wrapper"}
        default: *error

  /api/wrappers/{name}/source:
    get:
      operationId: getWrapperSource
      summary: Get the file that declares a wrapper.
      parameters: *name
      responses:
        "200":
          description: The whole file, and the line where the wrapper starts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Source"}
        default: *error

  /api/select:
    get:
      operationId: select
      summary: Say which wrapper reads a URL. Nothing is fetched.
      parameters:
        - name: url
          in: query
          required: true
          schema: {type: string}
          example: https://en.wikipedia.org/wiki/Velcro
        - name: content_type
          in: query
          description: Select as for a reply of this MIME type.
          schema: {type: string}
          example: text/html
      responses:
        "200":
          description: The winner, and every selector that matches.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Selection"}
        default: *error

  /api/extract:
    post:
      operationId: extract
      summary: Extract the record of a URL, or of a page given as text.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ExtractRequest"}
            example: {url: "http://shop.test/lamp", page: <title>A lamp</title>}
      responses: &record
        "200":
          description: The page's record.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Record"}
        default: *error

  /api/extract/file:
    post:
      operationId: extractFile
      summary: Extract the record of the request's body, which may be gzipped.
      parameters:
        - name: url
          in: query
          description: The page's address. It selects the wrapper and resolves links.
          schema: {type: string}
          example: http://shop.test/lamp
        - name: wrapper
          in: query
          description: Use this wrapper, whatever the URL.
          schema: {type: string}
          example: web_page
      requestBody:
        description: HTML, XML, JSON, a PDF or an image, with its own Content-Type if that is known.
        required: true
        content:
          "*/*":
            schema: {type: string, format: binary}
            example: <title>A lamp</title>
      responses: *record

  /api/openapi.json:
    get:
      operationId: getDescription
      summary: Get this description.
      responses:
        "200":
          description: An OpenAPI document.
          content:
            application/json:
              schema: {type: object, required: [openapi, info, paths]}
        default: *error

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the service was started with one.

  responses:
    Error:
      description: |
        400 bad request; 401 no token; 403 host, origin or private address refused; 404 unknown
        wrapper or path; 408 slow request; 413 too large; 422 the page gave no record;
        502 the site gave no page; 503 the service is stopping; 504 out of time.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    ExtractRequest:
      type: object
      description: With `page`, nothing is fetched. Without it, `url` is.
      additionalProperties: false
      properties:
        url: {type: [string, "null"], description: The page's address.}
        page: {type: [string, "null"], description: "The page's HTML, XML or JSON."}
        content_type: {type: [string, "null"], description: Replaces the page's own.}
        wrapper: {type: [string, "null"], description: "Use this wrapper, whatever the URL."}

    Record:
      type: object
      description: The wrapper's fields by name. Empty ones are left out; dates are ISO 8601.
      required: [_wrapper, _type]
      additionalProperties: true
      properties:
        _wrapper: &text {type: string}
        _type: *text
        _warnings: &texts {type: array, items: *text}

    Selection:
      type: object
      required: [wrapper, canonical_url, matches]
      properties:
        wrapper: *text
        canonical_url: *text
        matches:
          type: array
          description: Best first. Empty when the fallback reads the page.
          items:
            type: object
            required: [wrapper, selector]
            properties: {wrapper: *text, selector: *text}

    WrapperSummary:
      type: object
      required: [name, type, comment, builtin, source, selectors]
      properties: &summary
        name: *text
        type: {type: string, description: The type of its records.}
        comment: *text
        builtin: {type: boolean}
        source: &position {type: string, description: File and line.}
        selectors: *texts

    Wrapper:
      type: object
      required: [name, type, comment, builtin, source, selectors, ancestors, parser, fields]
      properties:
        <<: *summary
        ancestors: *texts
        parser: *text
        example_urls: *texts
        bridge_functions: *texts
        request: {type: [object, "null"], description: "Its method, params, headers, and form or json."}
        browser: *texts
        script: *texts
        fields: &fields {type: array, items: {$ref: "#/components/schemas/Field"}}

    Field:
      type: object
      required: [name, kind, type, source, attributes, rules, ops]
      properties:
        name: *text
        kind: {type: string, enum: [scalar, composite, collection]}
        type: *text
        source: *position
        attributes: {type: object, additionalProperties: *text}
        rules:
          type: array
          items:
            type: object
            required: [rule, source]
            properties: {rule: *text, source: *position}
        ops:
          type: array
          items: {type: object, required: [op], properties: {op: *text}, additionalProperties: *text}
        fields: *fields

    Source:
      type: object
      required: [file, line, text]
      properties: {file: *text, line: {type: integer}, text: *text}

    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [cause, message]
          properties:
            cause: {type: string, description: A short name for programs to test.}
            message: {type: string, description: For people.}
            record:
              $ref: "#/components/schemas/Record"
              description: What was found on a page that lacks a required field.
            line: {type: [integer, "null"], description: Where a wrapper is at fault.}
            detail: {type: string, description: "That line, quoted."}
