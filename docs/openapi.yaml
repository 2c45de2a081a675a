openapi: 3.1.0

info:
  title: Arena
  version: '1'
  summary: Every route of arena serve.
  description: |
    protocols.md says which routes are for whom, and the page of each tag has their behaviour and limits.

    - The schema of an event stream is that of one event's data, and the schema of NDJSON that of one line.
    - Replies may gain fields and streams may gain events, so pass over those that you do not know.
    - An operation with `x-ticket` takes no token: the parameter that it names is the secret.
    - An unknown path or method gets a 404 with an `Error`. OPTIONS is answered on every path, for CORS.
    - The routes of the gateway and the console exist if the server has a gateway, as `arena serve` does.
    - The web app's files, and the views of widgets on their own origin, are pages and not part of the API.
  license: {name: MIT, identifier: MIT}

servers:
  - {url: 'http://127.0.0.1:3000'}

tags:
  - {name: Health, description: Probes and setup., externalDocs: {url: operations.md}}
  - {name: Sessions, description: Sessions and their tokens., externalDocs: {url: access.md}}
  - {name: Chat, description: 'Turns, events and files.', externalDocs: {url: chat-protocol.md}}
  - {name: Widgets, description: What a widget's view and its user do., externalDocs: {url: widgets.md}}
  - {name: Workbench, description: 'Tools, approvals and files beside the conversation.', externalDocs: {url: chat-protocol.md}}
  - {name: Query, description: 'One prompt, answered in stream-json.', externalDocs: {url: chat-protocol.md}}
  - {name: AG-UI, description: For AG-UI clients., externalDocs: {url: ag-ui.md}}
  - {name: AI SDK, description: For useChat., externalDocs: {url: ai-sdk.md}}
  - {name: Daemon, description: For DaemonClient., externalDocs: {url: daemon.md}}
  - {name: Daemon files, description: Its file helpers. Writing needs a trusted workspace., externalDocs: {url: daemon.md}}
  - {name: Gateway, description: 'For MCP clients, over streamable HTTP.', externalDocs: {url: gateway.md}}
  - {name: Operator, description: 'Tokens, approvals, the audit trail and workspaces.', externalDocs: {url: access.md}}
  - {name: Console, description: The operator's view of the gateway., externalDocs: {url: console.md}}

paths:
  /health:
    get:
      operationId: health
      summary: Say that the server is up
      tags: [Health]
      security: []
      responses:
        '200':
          description: It is.
          content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}
        default: {$ref: '#/components/responses/Error'}

  /readyz:
    get:
      operationId: ready
      summary: Say whether the server can take work
      tags: [Health]
      security: []
      responses:
        '200':
          description: It can.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {const: ready}
        default: {$ref: '#/components/responses/Error'}

  /api/config:
    get:
      operationId: config
      summary: Describe how the server is set up
      tags: [Health]
      security: []
      responses:
        '200':
          description: Its setup.
          content: {application/json: {schema: {$ref: '#/components/schemas/Config'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/trigger-session:
    post:
      operationId: createSession
      summary: Create a session, with a workspace of its own
      tags: [Sessions]
      security: [{api: []}, {operator: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Locale'}}}
      responses:
        '200': {$ref: '#/components/responses/Access'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/trigger-token:
    post:
      operationId: refreshToken
      summary: Exchange a session token for a new one
      tags: [Sessions]
      security: [{session: [expired]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sessionId]
              properties:
                sessionId: {type: string}
      responses:
        '200':
          description: The new token.
          content:
            application/json:
              schema:
                type: object
                required: [token, expiresAt]
                properties:
                  token: {type: string}
                  expiresAt: {type: string, format: date-time}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions:
    get:
      operationId: listSessions
      summary: List the caller's sessions, the most recently active first
      tags: [Sessions]
      security: [{api: []}, {operator: []}]
      parameters:
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page.
          content: {application/json: {schema: {$ref: '#/components/schemas/SessionPage'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}:
    parameters: [{$ref: '#/components/parameters/session'}]
    patch:
      operationId: renameSession
      summary: Rename a session
      tags: [Sessions]
      security: [{api: [owner]}, {operator: []}, {session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              properties:
                title: {type: string, minLength: 1, maxLength: 200}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/SessionRow'}}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteSession
      summary: Delete a session and its own workspace
      tags: [Sessions]
      security: [{api: [owner]}, {operator: []}, {session: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/open:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: openSession
      summary: Get a further token of a session
      tags: [Sessions]
      security: [{api: [owner]}, {operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Access'}
        default: {$ref: '#/components/responses/Error'}

  /ai-proxy/realtime/v1/sessions/{session}/in/append:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: sendMessage
      summary: Start a turn
      description: While another turn is open, this gets 409.
      tags: [Chat]
      security: [{session: []}]
      parameters: [{name: X-Part-Id, in: header, description: It comes back as partId., schema: {type: string}}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/UserMessage'}}}
      responses:
        '202':
          description: It is in the log.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Receipt'}
                  - type: object
                    required: [partId, afterEventId]
                    properties:
                      partId: {type: [string, 'null']}
                      afterEventId: {type: string, description: 'Where to follow the events from, for this turn.'}
        default: {$ref: '#/components/responses/Error'}

  /ai-proxy/realtime/v1/sessions/{session}/out:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: followEvents
      summary: Follow a session's events
      tags: [Chat]
      security: [{session: []}]
      parameters:
        - {name: Last-Event-ID, in: header, description: 'Without it, the stream starts at the beginning.', schema: {type: string}}
        - {name: messages, in: query, description: False leaves out data-messages., schema: {type: boolean}}
      responses:
        '200':
          description: A stream that does not end. Ids rise, and may have holes.
          content: {text/event-stream: {schema: {$ref: '#/components/schemas/ChatEvent'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/messages:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: getHistory
      summary: Read the conversation
      tags: [Chat]
      security: [{session: []}]
      responses:
        '200':
          description: The conversation.
          content: {application/json: {schema: {$ref: '#/components/schemas/History'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/status:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: getStatus
      summary: Say what a session is doing
      tags: [Chat]
      security: [{session: []}]
      responses:
        '200':
          description: Its status.
          content: {application/json: {schema: {$ref: '#/components/schemas/SessionStatus'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/input-response:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: answerRequest
      summary: Answer a question or an approval
      tags: [Chat]
      security: [{session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [requestId, answers]
              properties:
                requestId: {type: string}
                answers: {type: array, items: {$ref: '#/components/schemas/Answer'}}
      responses:
        '202': {$ref: '#/components/responses/Settled'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/cancel:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: cancelTurn
      summary: End the open turn
      tags: [Chat]
      security: [{session: []}]
      responses:
        '200': {$ref: '#/components/responses/Cancelled'}
        '202': {$ref: '#/components/responses/Cancelled'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/queue:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: queueMessage
      summary: Steer the open turn, follow it up, or queue another
      tags: [Chat]
      security: [{session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [purpose]
              properties:
                purpose: {enum: [steer, followUp, turn]}
                messageId: {type: string}
                text: {type: string}
                attachments: {type: array, items: {type: string}, description: Paths of uploads.}
      responses:
        '202': {$ref: '#/components/responses/Accepted'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: clearQueue
      summary: Take back the queued messages
      tags: [Chat]
      security: [{session: []}]
      responses:
        '200':
          description: Those that were removed.
          content:
            application/json:
              schema:
                type: object
                required: [removed]
                properties:
                  removed: {type: array, items: {$ref: '#/components/schemas/QueuedMessage'}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/queue/{message}:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/message'}
    delete:
      operationId: dequeueMessage
      summary: Take back one queued message
      tags: [Chat]
      security: [{session: []}]
      responses:
        '200':
          description: Whether it was still queued.
          content:
            application/json:
              schema:
                type: object
                required: [removed]
                properties:
                  removed: {type: boolean}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/resume-queue:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: resumeQueue
      summary: Let a paused queue go on
      tags: [Chat]
      security: [{session: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/continue:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: continueTurn
      summary: Take up a turn that did not succeed
      tags: [Chat]
      security: [{session: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                messageId: {type: string}
      responses:
        '202': {$ref: '#/components/responses/Accepted'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/compact:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: compact
      summary: Summarize the older history
      tags: [Chat]
      security: [{session: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                instructions: {type: string}
      responses:
        '200':
          description: The compaction has ended.
          content: {application/json: {schema: {$ref: '#/components/schemas/Compaction'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/uploads:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: upload
      summary: Store a file of up to 20 MB
      tags: [Chat]
      security: [{session: []}]
      parameters:
        - {name: X-File-Name, in: header, required: true, description: Percent-encoded., schema: {type: string}}
        - {name: duringTurn, in: query, description: 'Without it, an upload during a turn gets 409.', schema: {type: boolean}}
      requestBody:
        required: true
        content: {'*/*': {}}
      responses:
        '201':
          description: It is in the workspace.
          content:
            application/json:
              schema:
                type: object
                required: [attachment]
                properties:
                  attachment:
                    allOf:
                      - {$ref: '#/components/schemas/Attachment'}
                      - type: object
                        required: [url]
                        properties:
                          url: {type: string}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/workspace/{path}:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/path'}
    get:
      operationId: download
      summary: Download a file of the session's workspace
      tags: [Chat]
      security: [{session: []}]
      responses:
        '200': {$ref: '#/components/responses/File'}
        '206': {$ref: '#/components/responses/File'}
        '304': {$ref: '#/components/responses/NotModified'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: listWidgets
      summary: List the mounted widgets
      tags: [Widgets]
      security: [{session: []}]
      responses:
        '200':
          description: They, and the event that they are current with.
          content:
            application/json:
              schema:
                type: object
                required: [widgets, lastEventId]
                properties:
                  widgets: {type: array, items: {$ref: '#/components/schemas/Widget'}}
                  lastEventId: {type: string}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    get:
      operationId: inspectWidget
      summary: Read a widget, with what it has done
      tags: [Widgets]
      security: [{session: []}]
      responses:
        '200':
          description: The widget and its trail.
          content: {application/json: {schema: {$ref: '#/components/schemas/WidgetTrail'}}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: unmountWidget
      summary: Unmount a widget
      tags: [Widgets]
      security: [{session: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}/state:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    put:
      operationId: setWidgetState
      summary: Replace a widget's state
      tags: [Widgets]
      security: [{session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [revision, state]
              properties:
                revision: {type: integer, description: The one that it is based on.}
                state: {type: object, additionalProperties: true}
      responses:
        '200':
          description: It is written.
          content: {application/json: {schema: {$ref: '#/components/schemas/Revision'}}}
        '409':
          description: The state was written after that revision.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Error'}
                  - type: object
                    properties:
                      widget: {$ref: '#/components/schemas/Widget'}
        '422':
          description: The state breaks its type's schema.
          content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}/context:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    put:
      operationId: setWidgetContext
      summary: Replace what a widget tells the model
      tags: [Widgets]
      security: [{session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [context]
              properties:
                context: {description: Null takes it back.}
      responses:
        '200':
          description: It is written.
          content: {application/json: {schema: {$ref: '#/components/schemas/Revision'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}/calls:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    post:
      operationId: callAsWidget
      summary: Call a tool under a widget's grant
      description: Outside the grant this gets 403, and over the budget 429.
      tags: [Widgets]
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}
      responses:
        '200': {$ref: '#/components/responses/CallResult'}
        '202': {$ref: '#/components/responses/CallPending'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}/grant:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    delete:
      operationId: revokeGrant
      summary: Revoke a widget's grant
      tags: [Widgets]
      security: [{session: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}/resume:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    post:
      operationId: resumeWidget
      summary: Let a suspended widget act again
      tags: [Widgets]
      security: [{session: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/widgets/{widget}/view:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/widget'}
    post:
      operationId: addressView
      summary: Get an address for a widget's view
      tags: [Widgets]
      security: [{session: []}]
      responses:
        '200':
          description: An address on the views' origin.
          content:
            application/json:
              schema:
                type: object
                required: [url, expiresAt, app, csp]
                properties:
                  url: {type: string}
                  expiresAt: {type: string, format: date-time}
                  app: {type: boolean, description: It is an MCP App.}
                  csp: {$ref: '#/components/schemas/ViewDomains'}
        default: {$ref: '#/components/responses/Error'}

  /api/playground:
    post:
      operationId: openPlayground
      summary: Open the caller's session that has no conversation
      tags: [Workbench]
      security: [{api: []}, {operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Access'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/tools:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: listTools
      summary: List a session's tools
      tags: [Workbench]
      security: [{session: []}]
      responses:
        '200':
          description: The tools.
          content:
            application/json:
              schema:
                type: object
                required: [tools]
                properties:
                  tools: {type: array, items: {$ref: '#/components/schemas/Tool'}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/calls:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: callTool
      summary: Call a tool outside the conversation
      tags: [Workbench]
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}
      responses:
        '200': {$ref: '#/components/responses/CallResult'}
        '202': {$ref: '#/components/responses/CallPending'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/requests:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: listRequests
      summary: List the pending questions and approvals
      tags: [Workbench]
      security: [{session: []}]
      responses:
        '200':
          description: The requests.
          content:
            application/json:
              schema:
                type: object
                required: [requests]
                properties:
                  requests: {type: array, items: {$ref: '#/components/schemas/Request'}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/approvals/{request}:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/request'}
    post:
      operationId: settleApproval
      summary: Settle an approval
      tags: [Workbench]
      security: [{session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [decision]
              properties:
                decision: {$ref: '#/components/schemas/Verdict'}
      responses:
        '202': {$ref: '#/components/responses/Settled'}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/files:
    parameters: [{$ref: '#/components/parameters/session'}]
    get:
      operationId: listFiles
      summary: List a folder of the session's workspace
      tags: [Workbench]
      security: [{session: []}]
      parameters: [{name: path, in: query, description: Absent is the root., schema: {type: string}}]
      responses:
        '200':
          description: Its folders, then its files.
          content: {application/json: {schema: {$ref: '#/components/schemas/Folder'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/chat/sessions/{session}/previews:
    parameters: [{$ref: '#/components/parameters/session'}]
    post:
      operationId: addressPreview
      summary: Get an address that shows a file and its siblings
      tags: [Workbench]
      security: [{session: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [path]
              properties:
                path: {type: string}
      responses:
        '200':
          description: An address that needs no token.
          content:
            application/json:
              schema:
                type: object
                required: [url, expiresAt]
                properties:
                  url: {type: string}
                  expiresAt: {type: string, format: date-time}
        default: {$ref: '#/components/responses/Error'}

  /api/previews/{session}/{ticket}/:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/ticket'}
    get:
      operationId: previewIndex
      summary: Load a preview's index.html
      tags: [Workbench]
      security: []
      x-ticket: ticket
      responses:
        '200': {$ref: '#/components/responses/File'}
        '206': {$ref: '#/components/responses/File'}
        '304': {$ref: '#/components/responses/NotModified'}
        default: {$ref: '#/components/responses/Error'}

  /api/previews/{session}/{ticket}/{path}:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/ticket'}
      - {$ref: '#/components/parameters/path'}
    get:
      operationId: previewFile
      summary: Load a file of a preview
      tags: [Workbench]
      security: []
      x-ticket: ticket
      responses:
        '200': {$ref: '#/components/responses/File'}
        '206': {$ref: '#/components/responses/File'}
        '304': {$ref: '#/components/responses/NotModified'}
        default: {$ref: '#/components/responses/Error'}

  /query:
    get:
      operationId: queryByAddress
      summary: Run one prompt in the base workspace
      tags: [Query]
      security: [{api: [folders]}]
      parameters:
        - {name: q, in: query, description: The prompt., schema: {type: string}}
        - {name: prompt, in: query, description: In place of q., schema: {type: string}}
      responses:
        '200': {$ref: '#/components/responses/Query'}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: query
      summary: Run one prompt in the base workspace
      tags: [Query]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                prompt: {type: string}
                query: {type: string, description: In place of prompt.}
          text/plain: {schema: {type: string}}
      responses:
        '200': {$ref: '#/components/responses/Query'}
        default: {$ref: '#/components/responses/Error'}

  /api/ag-ui:
    post:
      operationId: aguiRun
      summary: Run, resume or rejoin a thread
      tags: [AG-UI]
      security: [{api: []}]
      parameters: [{$ref: '#/components/parameters/hangup'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/AguiInput'}}}
      responses:
        '200':
          description: The run, until the turn ends or waits for the client.
          content: {text/event-stream: {schema: {$ref: '#/components/schemas/AguiEvent'}}}
        default: {$ref: '#/components/responses/AguiError'}

  /api/ag-ui/{thread}/cancel:
    parameters: [{$ref: '#/components/parameters/thread'}]
    post:
      operationId: aguiCancel
      summary: End a thread's open turn
      tags: [AG-UI]
      security: [{api: []}]
      responses:
        '200': {$ref: '#/components/responses/Cancelled'}
        default: {$ref: '#/components/responses/AguiError'}

  /api/ai-sdk:
    post:
      operationId: aisdkSend
      summary: Send a user's message, or the replies in an assistant's
      tags: [AI SDK]
      security: [{api: []}]
      parameters:
        - {$ref: '#/components/parameters/hangup'}
        - {$ref: '#/components/parameters/aisdkVersion'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/AisdkInput'}}}
      responses:
        '200': {$ref: '#/components/responses/UIMessageStream'}
        default: {$ref: '#/components/responses/AisdkError'}

  /api/ai-sdk/{thread}/stream:
    parameters: [{$ref: '#/components/parameters/thread'}]
    get:
      operationId: aisdkResume
      summary: Replay the open turn, and follow it
      tags: [AI SDK]
      security: [{api: []}]
      parameters:
        - {$ref: '#/components/parameters/hangup'}
        - {$ref: '#/components/parameters/aisdkVersion'}
      responses:
        '200': {$ref: '#/components/responses/UIMessageStream'}
        '204': {description: No turn is open.}
        default: {$ref: '#/components/responses/AisdkError'}

  /api/ai-sdk/{thread}/messages:
    parameters: [{$ref: '#/components/parameters/thread'}]
    get:
      operationId: aisdkMessages
      summary: Read a chat
      tags: [AI SDK]
      security: [{api: []}]
      responses:
        '200':
          description: Its messages.
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/UIMessage'}}}}
        default: {$ref: '#/components/responses/AisdkError'}

  /api/ai-sdk/{thread}/cancel:
    parameters: [{$ref: '#/components/parameters/thread'}]
    post:
      operationId: aisdkCancel
      summary: End a chat's open turn
      tags: [AI SDK]
      security: [{api: []}]
      responses:
        '200': {$ref: '#/components/responses/Cancelled'}
        default: {$ref: '#/components/responses/AisdkError'}

  /capabilities:
    get:
      operationId: daemonCapabilities
      summary: List features, limits and workspaces
      tags: [Daemon]
      security: [{api: [folders]}]
      responses:
        '200':
          description: The capabilities.
          content: {application/json: {schema: {$ref: '#/components/schemas/Capabilities'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces:
    post:
      operationId: daemonAddWorkspace
      summary: Register a folder, without trusting it
      description: A host's users get 403.
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cwd]
              properties:
                cwd: {type: string}
                displayName: {type: string}
                persist: {type: boolean, description: It outlives the process.}
      responses:
        '201': {$ref: '#/components/responses/Workspace'}
        default: {$ref: '#/components/responses/DaemonError'}

  /session:
    post:
      operationId: daemonCreate
      summary: Create a session, or join a workspace's shared one
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                cwd: {type: string, description: Absent is the primary.}
                sessionScope: {enum: [single, thread], description: 'Single, the default, joins.'}
                sessionId: {type: string, format: uuid, description: Of version 1 to 5. It implies thread.}
                approvalMode: {$ref: '#/components/schemas/ApprovalMode'}
                modelServiceId: {type: string, description: 'A best effort: see modelApplied.'}
                startupConfig: {$ref: '#/components/schemas/StartupConfig'}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/DaemonSession'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}:
    parameters: [{$ref: '#/components/parameters/id'}]
    delete:
      operationId: daemonClose
      summary: Close a session, and keep its transcript
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/events:
    parameters: [{$ref: '#/components/parameters/id'}]
    get:
      operationId: daemonSubscribe
      summary: Follow a session's events
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/clientId'}
        - {name: Last-Event-ID, in: header, description: 'Without it, nothing is replayed.', schema: {type: integer, minimum: 0}}
        - {name: X-Qwen-Event-Epoch, in: header, schema: {type: string}}
        - {name: maxQueued, in: query, description: It is only checked., schema: {type: integer, minimum: 16, maximum: 2048}}
      responses:
        '200':
          description: A stream that ends when the session closes.
          content: {text/event-stream: {schema: {$ref: '#/components/schemas/DaemonEvent'}}}
          headers:
            X-Qwen-Event-Epoch: {schema: {type: string, format: uuid}}
            X-Qwen-SSE-Stream-Id: {schema: {type: string, format: uuid}}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/status:
    parameters: [{$ref: '#/components/parameters/id'}]
    get:
      operationId: daemonStatus
      summary: Summarize an open session
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      responses:
        '200':
          description: Its summary.
          content: {application/json: {schema: {$ref: '#/components/schemas/DaemonSummary'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/prompt:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonPrompt
      summary: Start or queue a turn
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [prompt]
              properties:
                prompt: {type: array, items: {$ref: '#/components/schemas/PromptBlock'}, minItems: 1}
                deadlineMs: {type: integer, minimum: 1, maximum: 86400000}
              additionalProperties: true
      responses:
        '202':
          description: It is in the log.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/EventPosition'}
                  - type: object
                    required: [promptId]
                    properties:
                      promptId: {type: string}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/continue:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonContinue
      summary: Take up an interrupted turn
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      responses:
        '200':
          description: The optional fields come if it is accepted.
          content:
            application/json:
              schema:
                type: object
                required: [accepted, interruption]
                properties:
                  accepted: {type: boolean}
                  interruption: {enum: [none, interrupted_prompt, interrupted_turn]}
                  promptId: {type: string}
                  lastEventId: {type: integer}
                  eventEpoch: {type: string, format: uuid}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/cancel:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonCancel
      summary: End the running prompt, and spare the queue
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/model:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonSetModel
      summary: Switch a session's model
      description: A model that the endpoint lacks gets 500, with the code -32603.
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [modelId]
              properties:
                modelId: {type: string, minLength: 1, maxLength: 256}
      responses:
        '200':
          description: It is switched.
          content:
            application/json:
              schema:
                type: object
                required: [modelId]
                properties:
                  modelId: {type: string}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/permission/{request}:
    parameters:
      - {$ref: '#/components/parameters/id'}
      - {$ref: '#/components/parameters/request'}
    post:
      operationId: daemonVote
      summary: Settle a permission request
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Vote'}}}
      responses:
        '200': {$ref: '#/components/responses/Voted'}
        default: {$ref: '#/components/responses/DaemonError'}

  /permission/{request}:
    parameters: [{$ref: '#/components/parameters/request'}]
    post:
      operationId: daemonVoteInPrimary
      summary: Settle a permission request in the primary workspace
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/clientId'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Vote'}}}
      responses:
        '200': {$ref: '#/components/responses/Voted'}
        default: {$ref: '#/components/responses/DaemonError'}

  /standalone/sessions:
    post:
      operationId: daemonCreateStandalone
      summary: Create a session without a project
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sessionId]
              properties:
                sessionId: {type: string, format: uuid}
                approvalMode: {$ref: '#/components/schemas/ApprovalMode'}
                modelServiceId: {type: string}
                startupConfig: {$ref: '#/components/schemas/StartupConfig'}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/DaemonSession'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /standalone/sessions/{id}:
    parameters: [{$ref: '#/components/parameters/id'}]
    get:
      operationId: daemonFindStandalone
      summary: Summarize a standalone session
      tags: [Daemon]
      security: [{api: [folders]}]
      responses:
        '200':
          description: Its summary.
          content: {application/json: {schema: {$ref: '#/components/schemas/DaemonSummary'}}}
        '202':
          description: It is not whole yet.
          content:
            application/json:
              schema:
                type: object
                required: [sessionId, state]
                properties:
                  sessionId: {type: string}
                  state: {const: creating}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/load:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonLoad
      summary: Open a session, with its history
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Restoration'}}}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/LoadedSession'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/resume:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonResume
      summary: Open a session, without its history
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Restoration'}}}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/ResumedSession'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /standalone/sessions/{id}/load:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonLoadStandalone
      summary: Open a standalone session, with its history
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Restoration'}}}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/LoadedSession'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /standalone/sessions/{id}/resume:
    parameters: [{$ref: '#/components/parameters/id'}]
    post:
      operationId: daemonResumeStandalone
      summary: Open a standalone session, without its history
      tags: [Daemon]
      security: [{api: [folders]}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Restoration'}}}
      responses:
        '200':
          description: The session.
          content: {application/json: {schema: {$ref: '#/components/schemas/ResumedSession'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/sessions:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: daemonList
      summary: List a workspace's sessions, the most recently active first
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/listSize'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page.
          content: {application/json: {schema: {$ref: '#/components/schemas/DaemonSessionPage'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspace/{workspace}/sessions:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: daemonListByPath
      summary: List a workspace's sessions, the most recently active first
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/listSize'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page.
          content: {application/json: {schema: {$ref: '#/components/schemas/DaemonSessionPage'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /session/{id}/transcript:
    parameters: [{$ref: '#/components/parameters/id'}]
    get:
      operationId: daemonTranscript
      summary: Read a transcript, of a closed session too
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/transcriptLimit'}
        - {$ref: '#/components/parameters/cursor'}
        - {$ref: '#/components/parameters/direction'}
      responses:
        '200':
          description: A page, oldest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/TranscriptPage'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/session/{id}/transcript:
    parameters:
      - {$ref: '#/components/parameters/workspace'}
      - {$ref: '#/components/parameters/id'}
    get:
      operationId: daemonTranscriptInWorkspace
      summary: Read a transcript, of a closed session too
      tags: [Daemon]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/transcriptLimit'}
        - {$ref: '#/components/parameters/cursor'}
        - {$ref: '#/components/parameters/direction'}
      responses:
        '200':
          description: A page, oldest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/TranscriptPage'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /file:
    get:
      operationId: readText
      summary: Read a text in the primary workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/filePath'}
        - {$ref: '#/components/parameters/maxBytes'}
        - {$ref: '#/components/parameters/line'}
        - {$ref: '#/components/parameters/lines'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: The text, or a window of it.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileText'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /file/bytes:
    get:
      operationId: readBytes
      summary: Read bytes in the primary workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/filePath'}
        - {$ref: '#/components/parameters/offset'}
        - {$ref: '#/components/parameters/maxBytes'}
      responses:
        '200':
          description: A window, of 64 KiB by default.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileBytes'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /stat:
    get:
      operationId: statFile
      summary: Describe a path in the primary workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/filePath'}]
      responses:
        '200':
          description: What is there.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileStat'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /list:
    get:
      operationId: listFolder
      summary: List a folder in the primary workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/filePath'}]
      responses:
        '200':
          description: Up to 2,000 names.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /file/write:
    post:
      operationId: writeFile
      summary: Create or replace a text in the primary workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/FileWrite'}}}
      responses:
        '200':
          description: It is replaced.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileWritten'}}}
        '201':
          description: It is created.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileWritten'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /file/edit:
    post:
      operationId: editFile
      summary: Replace one passage of a text in the primary workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/FileEdit'}}}
      responses:
        '200':
          description: It is edited.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileEdited'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/file:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: readTextInWorkspace
      summary: Read a text in a workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/filePath'}
        - {$ref: '#/components/parameters/maxBytes'}
        - {$ref: '#/components/parameters/line'}
        - {$ref: '#/components/parameters/lines'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: The text, or a window of it.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileText'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/file/bytes:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: readBytesInWorkspace
      summary: Read bytes in a workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters:
        - {$ref: '#/components/parameters/filePath'}
        - {$ref: '#/components/parameters/offset'}
        - {$ref: '#/components/parameters/maxBytes'}
      responses:
        '200':
          description: A window, of 64 KiB by default.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileBytes'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/stat:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: statFileInWorkspace
      summary: Describe a path in a workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/filePath'}]
      responses:
        '200':
          description: What is there.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileStat'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/list:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: listFolderInWorkspace
      summary: List a folder in a workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      parameters: [{$ref: '#/components/parameters/filePath'}]
      responses:
        '200':
          description: Up to 2,000 names.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileList'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/file/write:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    post:
      operationId: writeFileInWorkspace
      summary: Create or replace a text in a workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/FileWrite'}}}
      responses:
        '200':
          description: It is replaced.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileWritten'}}}
        '201':
          description: It is created.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileWritten'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /workspaces/{workspace}/file/edit:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    post:
      operationId: editFileInWorkspace
      summary: Replace one passage of a text in a workspace
      tags: [Daemon files]
      security: [{api: [folders]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/FileEdit'}}}
      responses:
        '200':
          description: It is edited.
          content: {application/json: {schema: {$ref: '#/components/schemas/FileEdited'}}}
        default: {$ref: '#/components/responses/DaemonError'}

  /mcp:
    post:
      operationId: mcpSend
      summary: Send an MCP message
      tags: [Gateway]
      security: [{gateway: []}]
      parameters:
        - {$ref: '#/components/parameters/mcpSession'}
        - {$ref: '#/components/parameters/mcpVersion'}
        - {name: workspace, in: query, description: A workspace's id or path. Absent is the primary., schema: {type: string}}
        - {name: Arena-Workspace, in: header, description: In place of the parameter workspace., schema: {type: string}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JsonRpc'}}}
      responses:
        '200':
          description: The answer, perhaps after notifications.
          content:
            application/json: {schema: {$ref: '#/components/schemas/JsonRpc'}}
            text/event-stream: {schema: {$ref: '#/components/schemas/JsonRpc'}}
          headers: {Mcp-Session-Id: {schema: {type: string}}}
        '202': {description: The message needs no answer.}
        default: {$ref: '#/components/responses/McpError'}
    get:
      operationId: mcpListen
      summary: Follow a connection's notifications
      tags: [Gateway]
      security: [{gateway: []}]
      parameters:
        - {$ref: '#/components/parameters/mcpSession'}
        - {$ref: '#/components/parameters/mcpVersion'}
      responses:
        '200':
          description: A stream that ends with the connection.
          content: {text/event-stream: {schema: {$ref: '#/components/schemas/JsonRpc'}}}
        default: {$ref: '#/components/responses/McpError'}
    delete:
      operationId: mcpDisconnect
      summary: End a connection
      tags: [Gateway]
      security: [{gateway: []}]
      parameters:
        - {$ref: '#/components/parameters/mcpSession'}
        - {$ref: '#/components/parameters/mcpVersion'}
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/McpError'}

  /healthz:
    get:
      operationId: gatewayHealth
      summary: Say that the gateway is up
      tags: [Gateway]
      security: []
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {const: ok}
        default: {$ref: '#/components/responses/Error'}

  /api/proof:
    get:
      operationId: prove
      summary: Prove that this server uses its store
      tags: [Operator]
      security: []
      parameters: [{name: challenge, in: query, schema: {type: string}}]
      responses:
        '200':
          description: For a command that is about to send it a secret.
          content:
            application/json:
              schema:
                type: object
                required: [proof]
                properties:
                  proof: {type: string, contentEncoding: base64}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/sign-in:
    get:
      operationId: signIn
      summary: Sign a browser in
      tags: [Operator]
      security: []
      x-ticket: code
      parameters:
        - {name: code, in: query, required: true, description: From a sign-in link. It works once., schema: {type: string}}
        - {name: page, in: query, schema: {const: console}}
      responses:
        '303': {description: "To the web app, with the operator's cookie."}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/sign-out:
    post:
      operationId: signOut
      summary: Sign this browser out
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tokens/operator/rotate:
    post:
      operationId: rotateOperatorToken
      summary: Replace the operator's token, and sign other browsers out
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200':
          description: The token, which is shown only now.
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: {type: string}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tokens/gateway:
    get:
      operationId: getGatewayToken
      summary: Show the gateway token
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200':
          description: The token.
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayToken'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tokens/gateway/rotate:
    post:
      operationId: rotateGatewayToken
      summary: Replace the gateway token
      tags: [Operator]
      security: [{operator: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                immediately: {type: boolean, description: The old one gets no grace.}
      responses:
        '200':
          description: The new token.
          content: {application/json: {schema: {$ref: '#/components/schemas/GatewayToken'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/sessions:
    get:
      operationId: listAllSessions
      summary: List all sessions, hidden ones too
      tags: [Operator]
      security: [{operator: []}]
      parameters:
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page.
          content: {application/json: {schema: {$ref: '#/components/schemas/SessionPage'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/requests:
    get:
      operationId: listAllRequests
      summary: List what waits for a person, in any session
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200':
          description: The requests.
          content:
            application/json:
              schema:
                type: object
                required: [requests]
                properties:
                  requests: {type: array, items: {$ref: '#/components/schemas/PendingRequest'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/sessions/{session}/requests/{request}:
    parameters:
      - {$ref: '#/components/parameters/session'}
      - {$ref: '#/components/parameters/request'}
    post:
      operationId: settleAnyRequest
      summary: Settle an approval, or answer a question
      tags: [Operator]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - type: object
                  required: [decision]
                  properties:
                    decision: {$ref: '#/components/schemas/Verdict'}
                - type: object
                  required: [answers]
                  properties:
                    answers: {type: array, items: {$ref: '#/components/schemas/Answer'}}
      responses:
        '202':
          description: It is settled.
          content:
            application/json:
              schema:
                type: object
                required: [ok]
                properties:
                  ok: {const: true}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/audit:
    get:
      operationId: readAudit
      summary: Read the audit trail
      tags: [Operator]
      security: [{operator: []}]
      parameters:
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
        - {name: session, in: query, schema: {type: string}}
        - {name: order, in: query, schema: {enum: [oldest, newest]}}
        - {name: search, in: query, description: Words that an entry must all have., schema: {type: string}}
      responses:
        '200':
          description: A page, which a search may leave short.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}
                  nextCursor: {type: string}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/rules:
    get:
      operationId: listRememberedRules
      summary: List the calls that are always allowed
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200':
          description: The rules.
          content:
            application/json:
              schema:
                type: object
                required: [rules]
                properties:
                  rules: {type: array, items: {$ref: '#/components/schemas/RememberedRule'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/rules/{name}:
    parameters: [{$ref: '#/components/parameters/name'}]
    delete:
      operationId: forgetRule
      summary: Forget such a rule
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces:
    get:
      operationId: listWorkspaces
      summary: List the workspaces
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200':
          description: The workspaces.
          content:
            application/json:
              schema:
                type: object
                required: [workspaces]
                properties:
                  workspaces: {type: array, items: {$ref: '#/components/schemas/Workspace'}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: addWorkspace
      summary: Register a folder for good
      tags: [Operator]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cwd]
              properties:
                cwd: {type: string}
                displayName: {type: string}
                trusted: {type: boolean}
      responses:
        '201': {$ref: '#/components/responses/Workspace'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    delete:
      operationId: removeWorkspace
      summary: Take a workspace off the list
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/primary:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    put:
      operationId: choosePrimary
      summary: Make a workspace the primary
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Workspace'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/trust:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    put:
      operationId: grantTrust
      summary: Trust a workspace
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Workspace'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: revokeTrust
      summary: Revoke a workspace's trust
      tags: [Operator]
      security: [{operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Workspace'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/calls:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    post:
      operationId: callInWorkspace
      summary: Call a file or Git tool in a workspace
      description: The tools are list_files, read_file, write_file, git_status, git_diff and git_log.
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}
      responses:
        '200': {$ref: '#/components/responses/CallResult'}
        '202': {$ref: '#/components/responses/CallPending'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/commands:
    get:
      operationId: listCommands
      summary: List the gateway's commands, the newest first
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The commands.
          content:
            application/json:
              schema:
                type: object
                required: [commands]
                properties:
                  commands: {type: array, items: {$ref: '#/components/schemas/Command'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/commands/{command}/output:
    parameters: [{$ref: '#/components/parameters/command'}]
    get:
      operationId: readCommandOutput
      summary: Read a page of a command's output
      tags: [Console]
      security: [{operator: []}]
      parameters:
        - {name: offset, in: query, description: A page's next_offset. Absent is the last page., schema: {type: integer, minimum: 0}}
      responses:
        '200':
          description: The page.
          content: {application/json: {schema: {$ref: '#/components/schemas/CommandOutput'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/commands/{command}/download:
    parameters: [{$ref: '#/components/parameters/command'}]
    get:
      operationId: downloadCommandOutput
      summary: Download a command's output
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: All that is kept.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/commands/{command}/stop:
    parameters: [{$ref: '#/components/parameters/command'}]
    post:
      operationId: stopCommand
      summary: Stop a command
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The policy asks first.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {const: pending}
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/todos:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: getPlan
      summary: Read a workspace's todos and notes
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The plan.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Todos'}
                  - type: object
                    required: [notes]
                    properties:
                      notes:
                        type: array
                        items:
                          type: object
                          required: [time, message]
                          properties:
                            time: {type: string, format: date-time}
                            message: {type: string}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: addTodo
      summary: Add a todo
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string}
      responses:
        '200': {$ref: '#/components/responses/Todos'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/todos/{todo}:
    parameters:
      - {$ref: '#/components/parameters/workspace'}
      - {$ref: '#/components/parameters/todo'}
    patch:
      operationId: changeTodo
      summary: Change a todo
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                text: {type: string}
                status: {$ref: '#/components/schemas/TodoStatus'}
      responses:
        '200': {$ref: '#/components/responses/Todos'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteTodo
      summary: Delete a todo
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Todos'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/notes:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    delete:
      operationId: clearNotes
      summary: Delete a workspace's notes
      tags: [Console]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/memories:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: listMemories
      summary: List or search a workspace's memories, and the global ones
      tags: [Console]
      security: [{operator: []}]
      parameters: [{name: query, in: query, schema: {type: string}}]
      responses:
        '200':
          description: The memories.
          content:
            application/json:
              schema:
                type: object
                required: [memories]
                properties:
                  memories: {type: array, items: {$ref: '#/components/schemas/Memory'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/memories/{scope}:
    parameters:
      - {$ref: '#/components/parameters/workspace'}
      - {$ref: '#/components/parameters/scope'}
    post:
      operationId: saveMemory
      summary: Save a memory
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/MemoryFields'}}}
      responses:
        '200': {$ref: '#/components/responses/Memory'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/memories/{scope}/{memory}:
    parameters:
      - {$ref: '#/components/parameters/workspace'}
      - {$ref: '#/components/parameters/scope'}
      - {$ref: '#/components/parameters/memory'}
    patch:
      operationId: changeMemory
      summary: Change a memory
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/MemoryFields'}}}
      responses:
        '200': {$ref: '#/components/responses/Memory'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteMemory
      summary: Delete a memory
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200': {$ref: '#/components/responses/Memory'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/skills:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    get:
      operationId: listSkills
      summary: List the skills in use in a workspace, and the imported ones
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The skills.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/SkillImports'}
                  - type: object
                    required: [inUse]
                    properties:
                      inUse: {type: array, items: {$ref: '#/components/schemas/Skill'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/skills:
    post:
      operationId: importSkills
      summary: Import skills, for review
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SkillOrigin'}}}
      responses:
        '200':
          description: Those that were found.
          content: {application/json: {schema: {$ref: '#/components/schemas/SkillImports'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/skills/{skill}:
    parameters: [{$ref: '#/components/parameters/skill'}]
    get:
      operationId: reviewSkill
      summary: Read an imported skill, with all its files
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The skill.
          content: {application/json: {schema: {$ref: '#/components/schemas/ImportedSkill'}}}
        default: {$ref: '#/components/responses/Error'}
    patch:
      operationId: changeSkill
      summary: Approve, enable or disable an imported skill
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - type: object
                  required: [approve]
                  properties:
                    approve: {type: string, description: The hash from its review.}
                - type: object
                  required: [enabled]
                  properties:
                    enabled: {type: boolean}
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: removeSkill
      summary: Remove an imported skill
      tags: [Console]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tools:
    get:
      operationId: listGatewayTools
      summary: List the gateway's tools, and what is wrong with their sources
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The tools.
          content:
            application/json:
              schema:
                type: object
                required: [tools, servers, problems, changes]
                properties:
                  tools: {type: array, items: {$ref: '#/components/schemas/Tool'}}
                  servers: {type: array, items: {$ref: '#/components/schemas/McpServer'}}
                  problems: {type: array, items: {type: string}}
                  changes:
                    type: array
                    items:
                      type: object
                      required: [key, hash, content]
                      properties:
                        key: {type: string}
                        hash: {type: string}
                        content: {type: string}
                        diff: {type: string}
                    description: Those that await trust.
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tools/trust:
    post:
      operationId: trustChange
      summary: Trust one of those changes
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [key, hash]
              properties:
                key: {type: string}
                hash: {type: string}
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/policy:
    get:
      operationId: listPolicy
      summary: List the policy's rules
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The rules.
          content:
            application/json:
              schema:
                type: object
                required: [rules]
                properties:
                  rules: {type: array, items: {$ref: '#/components/schemas/PolicyRule'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/workspaces/{workspace}/policy/check:
    parameters: [{$ref: '#/components/parameters/workspace'}]
    post:
      operationId: explainCall
      summary: Say what the policy makes of an MCP client's call
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                params: {type: object, additionalProperties: true}
      responses:
        '200':
          description: The decision. Nothing has run.
          content: {application/json: {schema: {$ref: '#/components/schemas/Explanation'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/settings:
    get:
      operationId: listSettings
      summary: List the settings
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The settings.
          content:
            application/json:
              schema:
                type: object
                required: [settings]
                properties:
                  settings: {type: array, items: {$ref: '#/components/schemas/Setting'}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/settings/{setting}:
    parameters: [{$ref: '#/components/parameters/setting'}]
    put:
      operationId: changeSetting
      summary: Change a setting
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [value]
              properties:
                value: {type: string}
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: resetSetting
      summary: Give a setting back to the environment, or its default
      tags: [Console]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/connection:
    get:
      operationId: describeConnection
      summary: Get what an MCP client needs to connect
      tags: [Console]
      security: [{operator: []}]
      parameters:
        - {name: address, in: query, description: 'Absent is the public one, if there is one.', schema: {enum: [local, public]}}
        - {name: workspace, in: query, schema: {type: string}}
      responses:
        '200':
          description: The details.
          content: {application/json: {schema: {$ref: '#/components/schemas/Connection'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tunnel:
    get:
      operationId: getTunnel
      summary: Describe the tunnel
      tags: [Console]
      security: [{operator: []}]
      responses:
        '200':
          description: The tunnel.
          content: {application/json: {schema: {$ref: '#/components/schemas/Tunnel'}}}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tunnel/start:
    post:
      operationId: startTunnel
      summary: Start cloudflared
      tags: [Console]
      security: [{operator: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [mode]
              properties:
                mode: {$ref: '#/components/schemas/TunnelMode'}
                name: {type: string}
                token: {type: string, description: Absent is the one that is kept.}
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tunnel/stop:
    post:
      operationId: stopTunnel
      summary: Stop cloudflared
      tags: [Console]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

  /api/operator/tunnel/token:
    delete:
      operationId: forgetTunnelToken
      summary: Forget the tunnel's token
      tags: [Console]
      security: [{operator: []}]
      responses:
        '204': {$ref: '#/components/responses/Done'}
        default: {$ref: '#/components/responses/Error'}

components:
  securitySchemes:
    api:
      type: http
      scheme: bearer
      description: >-
        ARENA_TOKEN. In its place stands a user of the host's authenticator or, with neither, a local request. The role
        owner means that the caller must own the session. The role folders marks work in real folders, which a host's
        users may do only with SharedFolders.
    session:
      type: http
      scheme: bearer
      description: >-
        The publicAccessToken of the session that the request names. A browser may send the cookie that came with it
        instead. The role expired admits one that is past its time.
    gateway: {type: http, scheme: bearer, description: The token of MCP clients.}
    operator:
      type: http
      scheme: bearer
      description: The operator's token. On the server's own pages, the cookie from a sign-in link stands in for it.

  parameters:
    session: {name: session, in: path, required: true, description: A session's id., schema: {type: string}}
    id: {name: id, in: path, required: true, description: A daemon session's id., schema: {type: string}}
    widget: {name: widget, in: path, required: true, description: A widget's id., schema: {type: string}}
    request: {name: request, in: path, required: true, description: A request's id., schema: {type: string}}
    message: {name: message, in: path, required: true, description: A queued message's id., schema: {type: string}}
    path: {name: path, in: path, required: true, description: A file's path. It may span segments., schema: {type: string}}
    ticket: {name: ticket, in: path, required: true, description: From the address of a preview., schema: {type: string}}
    thread:
      name: thread
      in: path
      required: true
      description: The client's own name for a conversation, or the id of a session that it owns.
      schema: {type: string, minLength: 1, maxLength: 256}
    workspace:
      name: workspace
      in: path
      required: true
      description: A workspace's id, or its percent-encoded absolute path.
      schema: {type: string}
    name: {name: name, in: path, required: true, description: A remembered rule's name., schema: {type: string}}
    command: {name: command, in: path, required: true, description: A command's id., schema: {type: string}}
    todo: {name: todo, in: path, required: true, schema: {type: integer}}
    scope: {name: scope, in: path, required: true, schema: {enum: [project, global]}}
    memory: {name: memory, in: path, required: true, description: A memory's id., schema: {type: string}}
    skill: {name: skill, in: path, required: true, description: A skill's name., schema: {type: string}}
    setting: {name: setting, in: path, required: true, description: The name of its variable., schema: {type: string}}
    limit: {name: limit, in: query, description: 'The size of a page, 50 by default.', schema: {type: integer, minimum: 1, maximum: 500}}
    cursor: {name: cursor, in: query, description: The nextCursor of the page before., schema: {type: string}}
    hangup:
      name: hangup
      in: query
      description: What hanging up does to the turn. By default it goes on.
      schema: {enum: [continue, cancel]}
    aisdkVersion:
      name: version
      in: query
      description: The client's major version. From 7, withdrawn text is dropped with reset-step.
      schema: {type: integer}
    clientId:
      name: X-Qwen-Client-Id
      in: header
      description: A clientId that the session gave out. It marks the events that the request causes.
      schema: {type: string}
    listSize: {name: size, in: query, description: 20 by default., schema: {type: integer, minimum: 1, maximum: 1000}}
    transcriptLimit: {name: limit, in: query, description: 'In records, 100 by default.', schema: {type: integer, minimum: 1, maximum: 500}}
    direction: {name: direction, in: query, schema: {enum: [forward, backward]}}
    filePath:
      name: path
      in: query
      required: true
      description: Relative to the workspace, whose root is a dot.
      schema: {type: string}
    maxBytes: {name: maxBytes, in: query, schema: {type: integer, minimum: 1, maximum: 262144}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0}}
    line: {name: line, in: query, description: The first line. It excludes cursor., schema: {type: integer, minimum: 1}}
    lines: {name: limit, in: query, description: In lines., schema: {type: integer, minimum: 1, maximum: 2000}}
    mcpSession:
      name: Mcp-Session-Id
      in: header
      description: From the reply to initialize, in the revisions that have a handshake.
      schema: {type: string}
    mcpVersion: {name: Mcp-Protocol-Version, in: header, schema: {type: string}}

  responses:
    Done: {description: Done.}
    Error:
      description: A refusal. Its status follows from its code, and a 429 or 503 may have Retry-After.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
    DaemonError:
      description: A refusal. A 429 or 503 has Retry-After.
      content: {application/json: {schema: {$ref: '#/components/schemas/DaemonError'}}}
    AguiError:
      description: A refusal.
      content: {application/json: {schema: {$ref: '#/components/schemas/AguiError'}}}
    AisdkError:
      description: A refusal, whose text becomes the client's error.
      content: {text/plain: {schema: {type: string}}}
    McpError:
      description: A refusal, by Arena or by the transport.
      content:
        application/json: {schema: {oneOf: [{$ref: '#/components/schemas/Error'}, {$ref: '#/components/schemas/JsonRpc'}]}}
        text/plain: {schema: {type: string}}
    Access:
      description: A session token, which the session's cookie holds too.
      content: {application/json: {schema: {$ref: '#/components/schemas/SessionAccess'}}}
    Accepted:
      description: It is in the log. What comes of it is on the event stream.
      content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}
    Settled:
      description: The request is settled.
      content: {application/json: {schema: {$ref: '#/components/schemas/Settled'}}}
    CallResult:
      description: The call has ended, well or not.
      content: {application/json: {schema: {$ref: '#/components/schemas/CallResult'}}}
    CallPending:
      description: It waits for an approval. Send it again with this callId to get its result.
      content: {application/json: {schema: {$ref: '#/components/schemas/PendingCall'}}}
    File:
      description: The file, or the range that was asked for, under its own media type.
      content: {'*/*': {}}
    NotModified: {description: The file still has that ETag.}
    Query:
      description: The turn, in lines of JSON.
      content: {application/x-ndjson: {schema: {$ref: '#/components/schemas/QueryLine'}}}
    Cancelled:
      description: No turn is open any more.
      content: {application/json: {schema: {$ref: '#/components/schemas/Cancelled'}}}
    UIMessageStream:
      description: The assistant's message, until the turn ends or waits for the client. The last event's data is [DONE].
      content: {text/event-stream: {schema: {$ref: '#/components/schemas/AisdkChunk'}}}
    Voted:
      description: This vote was the first. A later one gets 404.
      content: {application/json: {schema: {type: object, additionalProperties: true}}}
    Workspace:
      description: The workspace.
      content: {application/json: {schema: {$ref: '#/components/schemas/Workspace'}}}
    Todos:
      description: All the todos.
      content: {application/json: {schema: {$ref: '#/components/schemas/Todos'}}}
    Memory:
      description: The memory.
      content: {application/json: {schema: {$ref: '#/components/schemas/Memory'}}}

  schemas:
    Code:
      enum: [configuration, unknown_tool, validation, execution, timeout, cancelled, denied, widget, limit, rate_limited, waiting,
        interrupted, not_found, conflict, busy, closed, unauthenticated, no_model, model, storage, corrupt, internal]
      description: The stable code of an error.

    Error:
      type: object
      required: [error, code]
      properties:
        error: {type: string}
        code: {$ref: '#/components/schemas/Code'}

    Failure:
      description: Why a call or a compaction failed.
      type: object
      required: [code, message]
      properties:
        code: {$ref: '#/components/schemas/Code'}
        message: {type: string}

    Cancelled:
      type: object
      required: [cancelled]
      properties:
        cancelled: {type: boolean, description: False if no turn was open.}

    Health:
      type: object
      required: [status, sessions, protocol]
      properties:
        status: {const: ok}
        sessions: {type: integer, description: How many are loaded.}
        protocol: {type: string}

    Config:
      description: A caller who could not create a session gets only the required fields.
      type: object
      required: [model, protocol, tokenRequired]
      properties:
        model: {type: string}
        protocol: {type: string}
        tokenRequired: {type: boolean}
        scripted: {type: boolean}
        sandbox: {type: boolean}
        operator: {type: boolean}
        setup: {type: string, description: 'What to set, if there is no usable model.'}

    Locale:
      type: object
      required: [currentDate, timezone]
      properties:
        currentDate: {type: string, format: date}
        timezone: {type: string, description: An IANA name.}
        location:
          type: object
          properties:
            city: {type: [string, 'null']}
            region: {type: [string, 'null']}
            country: {type: [string, 'null']}

    SessionAccess:
      type: object
      required: [sessionId, publicAccessToken, expiresAt]
      properties:
        sessionId: {type: string}
        publicAccessToken: {type: string, description: The session token.}
        expiresAt: {type: string, format: date-time}
        tenantId: {type: string, description: Only from creation.}

    SessionRow:
      type: object
      required: [sessionId, title, status, createdAt, updatedAt]
      properties:
        sessionId: {type: string}
        title: {type: string}
        status: {enum: [idle, running, waiting]}
        createdAt: {type: string, format: date-time}
        updatedAt: {type: string, format: date-time}
        user: {type: string}
        hidden: {type: boolean}
        realFolder: {type: boolean}

    SessionPage:
      type: object
      required: [sessions]
      properties:
        sessions: {type: array, items: {$ref: '#/components/schemas/SessionRow'}}
        nextCursor: {type: string}

    Attachment:
      type: object
      required: [name, path, mimeType, size]
      properties:
        name: {type: string}
        path: {type: string}
        mimeType: {type: string}
        size: {type: integer}

    UserMessage:
      type: object
      required: [kind, payload]
      properties:
        kind: {const: message}
        payload:
          type: object
          required: [message]
          properties:
            chatId: {type: string, description: "If given, the session's id."}
            messageId: {type: string, description: A message whose id the session has seen does not run again.}
            message:
              type: object
              required: [parts]
              properties:
                id: {type: string}
                role: {type: string}
                parts:
                  type: array
                  items:
                    oneOf:
                      - type: object
                        required: [type, text]
                        properties:
                          type: {const: text}
                          text: {type: string}
                      - type: object
                        required: [type]
                        properties:
                          type: {enum: [file, attachment]}
                          path: {type: string, description: Of an upload.}
                          attachment:
                            type: object
                            required: [path]
                            properties:
                              path: {type: string}
                            additionalProperties: true
          additionalProperties: true

    Receipt:
      type: object
      required: [accepted, sessionId, messageId, attachments]
      properties:
        accepted: {const: true}
        sessionId: {type: string}
        messageId: {type: string}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}

    Settled:
      type: object
      required: [accepted, requestId]
      properties:
        accepted: {const: true}
        requestId: {type: string}

    Message:
      description: A message in the form of OpenAI's chat completions.
      type: object
      required: [role, content]
      properties:
        role: {enum: [system, user, assistant, tool]}
        content: {oneOf: [{type: string}, {type: array, items: {type: object, additionalProperties: true}}, {type: 'null'}]}
        reasoning_content: {type: string}
        reasoning_details: {}
        usage: {description: As the provider sent it.}
        tool_calls: {type: array, items: {$ref: '#/components/schemas/FunctionCall'}}
        tool_call_id: {type: string}

    FunctionCall:
      type: object
      required: [id, type, function]
      properties:
        id: {type: string}
        type: {const: function}
        function:
          type: object
          required: [name, arguments]
          properties:
            name: {type: string}
            arguments: {type: string, description: JSON text.}
        extra_content: {}

    History:
      type: object
      required: [lastEventId, activePrompt, importedMessages, messages]
      properties:
        lastEventId: {type: string, description: 'Where to follow the events from: before the open turn, if there is one.'}
        activePrompt: {type: [string, 'null']}
        importedMessages: {type: integer}
        messages: {type: array, items: {$ref: '#/components/schemas/Message'}}

    Usage:
      description: In tokens.
      type: object
      properties:
        input: {type: integer}
        output: {type: integer}
        cacheRead: {type: integer}
        cacheWrite: {type: integer}
        reasoning: {type: integer}

    Purpose: {enum: [turn, steer, followUp, notice, continue]}

    QueuedMessage:
      type: object
      required: [messageId, purpose, text, queuedAt, paused]
      properties:
        messageId: {type: string}
        purpose: {$ref: '#/components/schemas/Purpose'}
        text: {type: string}
        queuedAt: {type: string, format: date-time}
        paused: {type: boolean}

    SessionStatus:
      type: object
      required: [running, compacting, interrupted, queue, usage, contextTokens]
      properties:
        running: {type: boolean}
        compacting: {type: boolean}
        interrupted: {type: boolean, description: The last turn can be continued.}
        queue: {type: array, items: {$ref: '#/components/schemas/QueuedMessage'}}
        usage: {$ref: '#/components/schemas/Usage'}
        contextTokens: {type: integer}

    Compaction:
      type: object
      required: [reason]
      properties:
        reason: {enum: [threshold, overflow, manual]}
        summary: {type: string}
        tokensBefore: {type: integer}
        error: {$ref: '#/components/schemas/Failure'}

    Origin:
      description: Who made a call.
      type: object
      required: [kind]
      properties:
        kind: {enum: [host, model, widget, script, gateway]}
        id: {type: string}

    Question:
      type: object
      required: [id, question, options]
      properties:
        id: {type: string}
        question: {type: string}
        options:
          oneOf:
            - type: array
              items:
                type: object
                required: [id, label]
                properties:
                  id: {type: string}
                  label: {type: string}
                  description: {type: string}
            - {type: 'null'}
        allowCustomResponse: {type: boolean}

    Answer:
      type: object
      required: [questionId]
      properties:
        questionId: {type: string}
        optionId: {type: [string, 'null']}
        customResponse: {type: [string, 'null']}

    Request:
      description: A question or an approval that waits for a person.
      type: object
      required: [requestId, toolCallId, toolName, origin, questions]
      properties:
        requestId: {type: string}
        toolCallId: {type: string}
        toolName: {type: string}
        origin: {$ref: '#/components/schemas/Origin'}
        questions: {type: array, items: {$ref: '#/components/schemas/Question'}}
        approval:
          type: object
          required: [params, rule, reason, expiresAt]
          properties:
            params: {type: object, additionalProperties: true}
            rule: {type: string}
            reason: {type: string}
            expiresAt: {type: string, format: date-time}

    Verdict: {enum: [allow, deny, always]}

    ChatEvent:
      description: The data of one event of the chat protocol.
      oneOf:
        - {$ref: '#/components/schemas/TurnStartEvent'}
        - {$ref: '#/components/schemas/PartEvent'}
        - {$ref: '#/components/schemas/ToolEvent'}
        - {$ref: '#/components/schemas/StatusEvent'}
        - {$ref: '#/components/schemas/RequestEvent'}
        - {$ref: '#/components/schemas/AnswerEvent'}
        - {$ref: '#/components/schemas/FileEvent'}
        - {$ref: '#/components/schemas/WidgetEvent'}
        - {$ref: '#/components/schemas/WidgetUnmountEvent'}
        - {$ref: '#/components/schemas/WidgetContextEvent'}
        - {$ref: '#/components/schemas/CallCompleteEvent'}
        - {$ref: '#/components/schemas/QueueEvent'}
        - {$ref: '#/components/schemas/CompactionEvent'}
        - {$ref: '#/components/schemas/StepResetEvent'}
        - {$ref: '#/components/schemas/WithdrawalEvent'}
        - {$ref: '#/components/schemas/HistoryEvent'}
        - {$ref: '#/components/schemas/FinishEvent'}
        - {$ref: '#/components/schemas/TurnCompleteEvent'}

    TurnStartEvent:
      type: object
      required: [type, messageId, prompt, attachments]
      properties:
        type: {const: start}
        messageId: {type: string}
        prompt: {type: string}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        purpose: {$ref: '#/components/schemas/Purpose'}

    PartEvent:
      type: object
      required: [type, id]
      properties:
        type: {enum: [text-start, text-delta, text-end, reasoning-start, reasoning-delta, reasoning-end]}
        id: {type: string}
        delta: {type: string}

    ToolEvent:
      type: object
      required: [type, toolCallId]
      properties:
        type: {enum: [tool-input-start, tool-input-delta, tool-input-available, tool-output-available]}
        toolCallId: {type: string}
        toolName: {type: string}
        inputTextDelta: {type: string}
        input: {}
        output: {}

    StatusEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-agent-status}
        data:
          type: object
          required: [phase, label]
          properties:
            phase: {enum: [model, model-complete, tool-running, tool-complete, waiting-for-input]}
            label: {type: string}
            step: {type: integer}
            toolCallId: {type: string}
            toolName: {type: string}

    RequestEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-user-input-request}
        data: {$ref: '#/components/schemas/Request'}

    AnswerEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-user-input-submitted}
        data:
          type: object
          required: [requestId, toolCallId, answers]
          properties:
            requestId: {type: string}
            toolCallId: {type: string}
            answers:
              type: array
              items:
                type: object
                required: [questionId, selectedOptionId, customResponse]
                properties:
                  questionId: {type: string}
                  selectedOptionId: {type: [string, 'null']}
                  customResponse: {type: [string, 'null']}

    WithdrawalEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-user-input-withdrawn}
        data:
          type: object
          required: [requestId, toolCallId]
          properties:
            requestId: {type: string}
            toolCallId: {type: string}

    FileEvent:
      type: object
      required: [type, data]
      properties:
        type: {enum: [data-workspace, data-present-file]}
        data:
          type: object
          required: [path, url, sourceTool]
          properties:
            path: {type: string}
            url: {type: string}
            sourceTool: {type: string}

    WidgetEvent:
      type: object
      required: [type, data]
      properties:
        type: {enum: [data-widget-mount, data-widget-update]}
        data: {$ref: '#/components/schemas/Widget'}

    WidgetUnmountEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-widget-unmount}
        data:
          type: object
          required: [widgetId, revision, reason]
          properties:
            widgetId: {type: string}
            revision: {type: integer}
            reason: {type: string}

    WidgetContextEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-widget-context}
        data:
          type: object
          required: [widgetId, revision, messageId, step]
          properties:
            widgetId: {type: string}
            revision: {type: integer}
            messageId: {type: string}
            step: {type: integer}

    CallCompleteEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-call-complete}
        data:
          type: object
          required: [toolCallId, toolName, origin, success]
          properties:
            toolCallId: {type: string}
            toolName: {type: string}
            origin: {$ref: '#/components/schemas/Origin'}
            success: {type: boolean}
            error: {$ref: '#/components/schemas/Failure'}

    QueueEvent:
      type: object
      required: [type, data]
      properties:
        type: {enum: [data-queue-add, data-queue-deliver, data-queue-remove, data-queue-resume]}
        data:
          type: object
          properties:
            messageId: {type: string}
            purpose: {$ref: '#/components/schemas/Purpose'}
            text: {type: string}
            attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
            messageIds: {type: array, items: {type: string}, description: Those that were removed.}

    CompactionEvent:
      type: object
      required: [type, data]
      properties:
        type: {enum: [data-compaction-start, data-compaction-end]}
        data: {$ref: '#/components/schemas/Compaction'}

    StepResetEvent:
      description: A retry said something else, so the step's text so far is withdrawn.
      type: object
      required: [type, data]
      properties:
        type: {const: data-step-reset}
        data:
          type: object
          required: [step]
          properties:
            step: {type: integer}

    HistoryEvent:
      type: object
      required: [type, data]
      properties:
        type: {const: data-messages}
        data:
          type: object
          required: [messages]
          properties:
            messages: {type: array, items: {$ref: '#/components/schemas/Message'}}
            error: {type: string}

    FinishEvent:
      type: object
      required: [type, finishReason]
      properties:
        type: {const: finish}
        finishReason: {enum: [stop, error]}

    TurnCompleteEvent:
      type: object
      required: [type, status]
      properties:
        type: {const: 'trigger:turn-complete'}
        status: {enum: [success, error]}
        error: {type: string}
        code: {$ref: '#/components/schemas/Code'}

    QueryLine:
      description: One line of stream-json. The last is a result.
      type: object
      required: [type, session_id]
      properties:
        type:
          enum: [start, model.start, assistant.delta, model.retry, model.reset, model.complete, message, tool.start, tool.complete, result]
        session_id: {type: string}
        messages: {type: array, items: {$ref: '#/components/schemas/Message'}}
        message: {$ref: '#/components/schemas/Message'}
        delta:
          type: object
          properties:
            content: {type: string}
            reasoning_content: {type: string}
            tool_calls:
              type: array
              items:
                allOf:
                  - {$ref: '#/components/schemas/FunctionCall'}
                  - type: object
                    required: [index]
                    properties:
                      index: {type: integer}
        step: {type: integer}
        attempt: {type: integer}
        finish_reason: {enum: [stop, tool_calls]}
        usage: {}
        tool_call_id: {type: string}
        tool_name: {type: string}
        status: {enum: [success, error]}
        error: {type: string}
        code: {$ref: '#/components/schemas/Code'}

    Widget:
      description: A mounted instance.
      type: object
      required: [widgetId, widgetType, revision, grant]
      properties:
        widgetId: {type: string}
        widgetType: {type: string}
        revision: {type: integer}
        props: {type: object, additionalProperties: true}
        state: {type: object, additionalProperties: true}
        patch:
          type: array
          items: {$ref: '#/components/schemas/PatchOperation'}
          description: In an update, in place of props and state. It applies to {props, state}.
        toolCallId: {type: string}
        text: {type: string, description: How it reads undrawn.}
        automatic: {type: boolean}
        view:
          allOf:
            - {$ref: '#/components/schemas/ViewDomains'}
            - type: object
              required: [hash]
              properties:
                hash: {type: string}
                permissions: {type: array, items: {type: string}}
                displayModes: {type: array, items: {type: string}}
                prefersBorder: {type: boolean}
        grant:
          type: object
          required: [tools]
          properties:
            tools:
              type: array
              items:
                type: object
                required: [name]
                properties:
                  name: {type: string}
                  alias: {type: string}
                  arguments: {description: A JSON Schema.}
            expiresAt: {type: string, format: date-time}
            revoked: {type: boolean}
        suspended: {type: string, description: 'Why, if it is.'}
        context: {}

    GoneWidget:
      type: object
      required: [widgetId, unmounted, reason]
      properties:
        widgetId: {type: string}
        unmounted: {const: true}
        reason: {type: string}

    ViewDomains:
      type: object
      properties:
        connectDomains: {type: array, items: {type: string}}
        resourceDomains: {type: array, items: {type: string}}
        frameDomains: {type: array, items: {type: string}}
        baseUriDomains: {type: array, items: {type: string}}

    PatchOperation:
      type: object
      required: [op, path]
      properties:
        op: {enum: [add, remove, replace, move, copy]}
        path: {type: string}
        from: {type: string}
        value: {}

    WidgetTrail:
      type: object
      required: [widget, calls, told]
      properties:
        widget: {$ref: '#/components/schemas/Widget'}
        calls:
          type: array
          items:
            type: object
            required: [time, name, params, outcome, rule, durationMs]
            properties:
              time: {type: string, format: date-time}
              name: {type: string}
              params: {}
              outcome: {type: string}
              rule: {type: string}
              answeredBy: {type: string}
              durationMs: {type: number}
        told:
          type: array
          items:
            type: object
            required: [time, messageId, step, revision, context]
            properties:
              time: {type: string, format: date-time}
              messageId: {type: string}
              step: {type: integer}
              revision: {type: integer}
              context: {}
          description: What the model has been told.

    Revision:
      type: object
      required: [revision]
      properties:
        revision: {type: integer}

    Tool:
      type: object
      required: [name, description, parameters, source, hints]
      properties:
        name: {type: string}
        description: {type: string}
        parameters:
          description: A JSON Schema.
          oneOf:
            - {type: object, additionalProperties: true}
            - {type: 'null'}
        source: {type: string}
        hints:
          type: object
          properties:
            readOnly: {type: boolean}
            destructive: {type: boolean}
            reentrant: {type: boolean}
            widgetOnly: {type: boolean}
            writesFile: {type: string}

    Call:
      type: object
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 256}
        params: {type: object, additionalProperties: true}
        callId: {type: string, maxLength: 128, description: A call that is repeated under its id runs once.}

    CallResult:
      type: object
      required: [success, structuredContent, callId, toolCallId]
      properties:
        success: {type: boolean}
        data: {}
        error: {$ref: '#/components/schemas/Failure'}
        structuredContent: {$ref: '#/components/schemas/Content'}
        files:
          type: array
          items:
            type: object
            required: [path]
            properties:
              path: {type: string}
              presented: {type: boolean}
        callId: {type: string}
        toolCallId: {type: string}

    PendingCall:
      type: object
      required: [status, callId, toolCallId]
      properties:
        status: {const: pending}
        callId: {type: string}
        toolCallId: {type: string}

    Content:
      type: object
      required: [type, content]
      properties:
        type: {enum: [text, widget, mixed]}
        content:
          type: array
          items:
            oneOf:
              - type: object
                required: [type, data]
                properties:
                  type: {const: text}
                  data:
                    type: object
                    required: [text]
                    properties:
                      text: {type: string}
                      format: {enum: [plain, markdown, html]}
              - type: object
                required: [type, data]
                properties:
                  type: {const: widget}
                  data:
                    type: object
                    required: [widgetId, widgetType, props]
                    properties:
                      widgetId: {type: string}
                      widgetType: {type: string}
                      props: {oneOf: [{type: object, additionalProperties: true}, {type: 'null'}]}
                      state: {type: object, additionalProperties: true}
                      automatic: {type: boolean}

    Folder:
      type: object
      required: [path, truncated, entries]
      properties:
        path: {type: string}
        truncated: {type: boolean}
        entries:
          type: array
          items:
            type: object
            required: [name, path, kind, size, modifiedAt]
            properties:
              name: {type: string}
              path: {type: string}
              kind: {enum: [file, directory]}
              size: {type: integer}
              modifiedAt: {type: string, format: date-time}

    AguiInput:
      description: What Arena reads of a RunAgentInput. Of its messages, only the user's last and the results of pending calls count.
      type: object
      required: [threadId]
      properties:
        threadId: {type: string, minLength: 1, maxLength: 256}
        runId: {type: string}
        messages:
          type: array
          items:
            type: object
            required: [role]
            properties:
              id: {type: string}
              role: {type: string}
              content: {oneOf: [{type: string}, {type: array, items: {type: object, additionalProperties: true}}, {type: 'null'}]}
              toolCallId: {type: string}
              error: {type: string}
            additionalProperties: true
        tools:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              parameters:
                type: object
                additionalProperties: true
          description: Those that the frontend executes.
        context:
          type: array
          items:
            type: object
            required: [description, value]
            properties:
              description: {type: string}
              value: {type: string}
        resume:
          type: array
          items:
            type: object
            required: [interruptId, status]
            properties:
              interruptId: {type: string}
              status: {enum: [resolved, cancelled]}
              payload:
                oneOf:
                  - type: object
                    required: [approved]
                    properties:
                      approved: {type: boolean}
                  - type: object
                    required: [answers]
                    properties:
                      answers: {type: array, items: {$ref: '#/components/schemas/Answer'}}
      additionalProperties: true

    AguiEvent:
      oneOf:
        - {$ref: '#/components/schemas/AguiRunEvent'}
        - {$ref: '#/components/schemas/AguiError'}
        - {$ref: '#/components/schemas/AguiTextEvent'}
        - {$ref: '#/components/schemas/AguiToolEvent'}
        - {$ref: '#/components/schemas/AguiActivityEvent'}
        - {$ref: '#/components/schemas/AguiSnapshot'}

    AguiRunEvent:
      type: object
      required: [type, threadId, runId]
      properties:
        type: {enum: [RUN_STARTED, RUN_FINISHED]}
        threadId: {type: string}
        runId: {type: string}
        metadata:
          type: object
          required: [arena]
          properties:
            arena:
              type: object
              required: [sessionId]
              properties:
                sessionId: {type: string}
        outcome:
          type: object
          required: [type]
          properties:
            type: {enum: [success, interrupt, cancelled]}
            interrupts: {type: array, items: {$ref: '#/components/schemas/AguiInterrupt'}}
            pendingToolCallIds: {type: array, items: {type: string}}
        usage:
          type: array
          items:
            type: object
            required: [inputTokens, outputTokens, totalTokens]
            properties:
              inputTokens: {type: integer}
              outputTokens: {type: integer}
              totalTokens: {type: integer}

    AguiInterrupt:
      type: object
      required: [id, reason, message, toolCallId, responseSchema, metadata]
      properties:
        id: {type: string}
        reason: {enum: [tool_call, input_required]}
        message: {type: string}
        toolCallId: {type: string}
        responseSchema: {type: object, additionalProperties: true}
        expiresAt: {type: string, format: date-time}
        metadata: {$ref: '#/components/schemas/Request'}

    AguiError:
      type: object
      required: [type, message, code]
      properties:
        type: {const: RUN_ERROR}
        message: {type: string}
        code: {$ref: '#/components/schemas/Code'}

    AguiTextEvent:
      type: object
      required: [type, messageId]
      properties:
        type:
          enum: [TEXT_MESSAGE_START, TEXT_MESSAGE_CONTENT, TEXT_MESSAGE_END, REASONING_START, REASONING_MESSAGE_START,
            REASONING_MESSAGE_CONTENT, REASONING_MESSAGE_END, REASONING_END]
        messageId: {type: string}
        role: {enum: [user, assistant, reasoning]}
        delta: {type: string}

    AguiToolEvent:
      type: object
      required: [type, toolCallId]
      properties:
        type: {enum: [TOOL_CALL_START, TOOL_CALL_ARGS, TOOL_CALL_END, TOOL_CALL_RESULT]}
        toolCallId: {type: string}
        toolCallName: {type: string}
        parentMessageId: {type: string}
        delta: {type: string}
        messageId: {type: string}
        role: {const: tool}
        content: {type: string}

    AguiActivityEvent:
      type: object
      required: [type, messageId, activityType]
      properties:
        type: {enum: [ACTIVITY_SNAPSHOT, ACTIVITY_DELTA]}
        messageId: {type: string}
        activityType: {const: widget}
        content: {oneOf: [{$ref: '#/components/schemas/Widget'}, {$ref: '#/components/schemas/GoneWidget'}]}
        patch: {type: array, items: {$ref: '#/components/schemas/PatchOperation'}}

    AguiSnapshot:
      type: object
      required: [type, messages]
      properties:
        type: {const: MESSAGES_SNAPSHOT}
        messages:
          type: array
          items:
            type: object
            required: [id, role]
            properties:
              id: {type: string}
              role: {enum: [user, assistant, reasoning, tool, activity]}
              activityType: {const: widget}
              content: {oneOf: [{type: string}, {$ref: '#/components/schemas/Widget'}, {$ref: '#/components/schemas/GoneWidget'}]}
              toolCalls: {type: array, items: {$ref: '#/components/schemas/FunctionCall'}}
              toolCallId: {type: string}

    AisdkInput:
      type: object
      required: [id]
      properties:
        id: {type: string, minLength: 1, maxLength: 256, description: The chat's.}
        messages: {type: array, items: {$ref: '#/components/schemas/UIMessage'}}
        message: {$ref: '#/components/schemas/UIMessage', description: 'The last one, in place of messages.'}
        trigger: {type: string}
        messageId: {type: string}
        tools:
          type: object
          additionalProperties:
            type: object
            properties:
              description: {type: string}
              inputSchema: {type: object, additionalProperties: true}
              parameters:
                type: object
                additionalProperties: true
          description: Those that the page executes, by name.
        context: {description: 'It reaches the model, marked as data.'}
      additionalProperties: true

    UIMessage:
      type: object
      required: [role, parts]
      properties:
        id: {type: string}
        role: {enum: [system, user, assistant]}
        metadata: {}
        parts:
          type: array
          items:
            type: object
            required: [type]
            properties:
              type: {type: string}
              id: {type: string}
              text: {type: string}
              url: {type: string}
              mediaType: {type: string}
              filename: {type: string}
              state: {type: string}
              toolName: {type: string}
              toolCallId: {type: string}
              input: {}
              output: {}
              errorText: {type: string}
              providerExecuted: {type: boolean}
              approval:
                type: object
                required: [id]
                properties:
                  id: {type: string}
                  approved: {type: boolean}
                additionalProperties: true
              data: {}
            additionalProperties: true

    AisdkChunk:
      oneOf:
        - {$ref: '#/components/schemas/AisdkFrameChunk'}
        - {$ref: '#/components/schemas/PartEvent'}
        - {$ref: '#/components/schemas/AisdkToolChunk'}
        - {$ref: '#/components/schemas/AisdkDataChunk'}

    AisdkFrameChunk:
      type: object
      required: [type]
      properties:
        type: {enum: [start, start-step, finish-step, reset-step, message-metadata, finish, abort, error]}
        messageId: {type: string}
        messageMetadata:
          type: object
          properties:
            sessionId: {type: string}
            outcome: {enum: [success, error, cancelled, interrupted]}
            usage: {$ref: '#/components/schemas/Usage'}
        finishReason: {enum: [stop, tool-calls]}
        errorText: {type: string}

    AisdkToolChunk:
      type: object
      required: [type, toolCallId]
      properties:
        type:
          enum: [tool-input-start, tool-input-delta, tool-input-available, tool-input-error, tool-approval-request,
            tool-output-available, tool-output-error, tool-output-denied]
        toolCallId: {type: string}
        toolName: {type: string}
        inputTextDelta: {type: string}
        input: {}
        output: {}
        errorText: {type: string}
        dynamic: {type: boolean}
        providerExecuted: {type: boolean}
        approvalId: {type: string}
        approvalDescriptor: {$ref: '#/components/schemas/Request'}

    AisdkDataChunk:
      oneOf:
        - type: object
          required: [type, id, data]
          properties:
            type: {const: data-widget}
            id: {type: string}
            data: {oneOf: [{$ref: '#/components/schemas/Widget'}, {$ref: '#/components/schemas/GoneWidget'}]}
        - type: object
          required: [type, id, data]
          properties:
            type: {const: data-user-message}
            id: {type: string}
            data:
              type: object
              required: [text]
              properties:
                text: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {const: data-step-reset}
            data: {type: object, additionalProperties: true}

    DaemonError:
      type: object
      required: [error]
      properties:
        error: {type: string}
        code: {type: [string, integer], description: 'Such as session_not_found, workspace_mismatch or prompt_queue_full.'}
        errorKind:
          enum: [parse_error, path_outside_workspace, symlink_escape, path_not_found, file_too_large, hash_mismatch,
            file_already_exists, binary_file, text_not_found, ambiguous_text_match, permission_denied, io_error]
          description: Of a file route, in place of code.
        status: {type: integer}
        hint: {type: string}
        sessionId: {type: string}
        requestId: {type: string}
        conflict: {enum: [live, persisted]}
        boundWorkspace: {type: string}
        requestedWorkspace: {type: string}
        workspaceCount: {type: integer}
        workspaceCwd: {type: string}
        workspaceId: {type: string}
        liveWorkspaceCwd: {type: string}
        limit: {type: integer}
        pendingCount: {type: integer}
        scope: {enum: [workspace, total]}
        data:
          type: object
          required: [details]
          properties:
            details: {type: string}

    Workspace:
      type: object
      required: [id, cwd, primary, trusted, removable]
      properties:
        id: {type: string}
        cwd: {type: string, description: 'Absolute, and free of links.'}
        displayName: {type: string}
        primary: {type: boolean}
        trusted: {type: boolean}
        removable: {type: boolean}

    Capabilities:
      type: object
      required: [v, protocolVersions, mode, features, modelServices, transports, workspaceCwd, workspaces, policy, limits]
      properties:
        v: {const: 1}
        protocolVersions:
          type: object
          required: [current, supported]
          properties:
            current: {type: string}
            supported: {type: array, items: {type: string}}
        mode: {const: http-bridge}
        features: {type: array, items: {type: string}}
        modelServices: {type: array, items: {type: string}}
        transports: {type: array, items: {type: string}}
        workspaceCwd: {type: string, description: The primary.}
        workspaces: {type: array, items: {$ref: '#/components/schemas/Workspace'}}
        policy:
          type: object
          required: [permission]
          properties:
            permission: {const: first-responder}
        limits:
          type: object
          required: [maxPendingPromptsPerSession, maxSessionsPerWorkspace, maxTotalSessions, sessionRestoreTimeoutMs]
          properties:
            maxPendingPromptsPerSession: {type: integer}
            maxSessionsPerWorkspace: {type: integer}
            maxTotalSessions: {type: integer}
            sessionRestoreTimeoutMs: {type: integer}

    ApprovalMode: {enum: [plan, default, auto-edit, auto, yolo]}

    Effort: {enum: [default, none, low, medium, high, xhigh, max]}

    StartupConfig:
      description: A binding choice of model. It excludes a modelServiceId beside it, and the scope single.
      type: object
      required: [modelServiceId]
      properties:
        modelServiceId: {type: string, minLength: 1, maxLength: 256}
        reasoningEffort: {$ref: '#/components/schemas/Effort'}

    DaemonSession:
      type: object
      required: [sessionId, workspaceCwd, attached, clientId, createdAt, hasActivePrompt]
      properties:
        sessionId: {type: string}
        workspaceCwd: {type: string}
        attached: {type: boolean}
        clientId: {type: string}
        createdAt: {type: string, format: date-time}
        hasActivePrompt: {type: boolean}
        modelApplied: {type: boolean}
        startupConfigApplied:
          allOf:
            - {$ref: '#/components/schemas/StartupConfig'}
            - type: object
              properties:
                effectiveReasoning:
                  type: object
                  required: [state]
                  properties:
                    state: {enum: [enabled, disabled, provider-default]}
                    effort: {$ref: '#/components/schemas/Effort'}
        sourceType: {const: standalone, description: This field and those after it are a standalone session's.}
        context:
          type: object
          required: [kind]
          properties:
            kind: {const: standalone}
        projectlessOutputDirectory: {type: string}
        currentCwd: {type: string}
        workingDirectory:
          type: object
          required: [state]
          properties:
            state: {enum: [ready, recreated]}
            warnings: {type: array, items: {type: string}}

    Restoration:
      type: object
      properties:
        cwd: {type: string, description: Absent is the primary. A standalone session needs none.}
        approvalMode: {$ref: '#/components/schemas/ApprovalMode'}

    EventPosition:
      type: object
      required: [lastEventId, eventEpoch]
      properties:
        lastEventId: {type: integer, minimum: 0, description: The cursor to subscribe from.}
        eventEpoch: {type: string, format: uuid}

    ResumedSession:
      allOf:
        - {$ref: '#/components/schemas/DaemonSession'}
        - {$ref: '#/components/schemas/EventPosition'}
        - type: object
          required: [state]
          properties:
            state: {type: object, additionalProperties: true}

    LoadedSession:
      allOf:
        - {$ref: '#/components/schemas/ResumedSession'}
        - type: object
          required: [compactedReplay, liveJournal]
          properties:
            compactedReplay:
              type: array
              items: {$ref: '#/components/schemas/DaemonEvent'}
              description: Of the finished turns, with deltas merged.
            liveJournal: {type: array, items: {$ref: '#/components/schemas/DaemonEvent'}, description: Of the open turn.}

    DaemonSummary:
      type: object
      required: [sessionId, workspaceCwd, createdAt, updatedAt, clientCount, hasActivePrompt, activeWorkState,
        isWaitingForPermission, isWaitingForUserQuestion, pendingInteractionCount, pendingInteractions, hasTurnError]
      properties:
        sessionId: {type: string}
        workspaceCwd: {type: string}
        createdAt: {type: string, format: date-time}
        updatedAt: {type: string, format: date-time}
        displayName: {type: string}
        clientCount: {type: integer}
        hasActivePrompt: {type: boolean}
        activeWorkState: {enum: [active, idle]}
        isWaitingForPermission: {type: boolean}
        isWaitingForUserQuestion: {type: boolean}
        pendingInteractionCount: {type: integer}
        pendingInteractions: {type: array, items: {$ref: '#/components/schemas/DaemonInteraction'}}
        hasTurnError: {type: boolean}
        turnError:
          type: object
          required: [message]
          properties:
            message: {type: string}
            code: {$ref: '#/components/schemas/Code'}
        sourceType: {const: standalone}
        context:
          type: object
          required: [kind]
          properties:
            kind: {const: standalone}

    DaemonSessionPage:
      type: object
      required: [sessions]
      properties:
        sessions:
          type: array
          items:
            allOf:
              - {$ref: '#/components/schemas/DaemonSummary'}
              - type: object
                required: [isArchived]
                properties:
                  isArchived: {const: false}
        nextCursor: {type: string}

    DaemonInteraction:
      type: object
      required: [requestId, kind, createdAt, options, action]
      properties:
        requestId: {type: string}
        kind: {const: permission}
        createdAt: {type: string, format: date-time}
        options:
          type: array
          items:
            allOf:
              - {$ref: '#/components/schemas/PermissionOption'}
              - type: object
                required: [label]
                properties:
                  label: {type: string}
        action:
          type: object
          required: [type, title, content, locations, input]
          properties:
            type: {$ref: '#/components/schemas/ToolKind'}
            title: {type: string}
            content:
              type: array
              items: {$ref: '#/components/schemas/ToolContent'}
            locations:
              type: array
              items:
                type: object
                required: [path]
                properties:
                  path: {type: string}
            input: {type: object, additionalProperties: true}

    PermissionOption:
      type: object
      required: [optionId, kind]
      properties:
        optionId: {enum: [proceed_once, proceed_always, cancel]}
        kind: {enum: [allow_once, allow_always, reject_once]}

    Outcome:
      oneOf:
        - type: object
          required: [outcome, optionId]
          properties:
            outcome: {const: selected}
            optionId: {enum: [proceed_once, proceed_always, cancel]}
        - type: object
          required: [outcome]
          properties:
            outcome: {const: cancelled}

    Vote:
      type: object
      required: [outcome]
      properties:
        outcome: {$ref: '#/components/schemas/Outcome'}

    PromptBlock:
      oneOf:
        - {$ref: '#/components/schemas/TextBlock'}
        - type: object
          required: [type, data]
          properties:
            type: {const: image}
            data: {type: string, contentEncoding: base64}
            mimeType: {type: string}
        - type: object
          required: [type, uri]
          properties:
            type: {const: resource_link}
            uri: {type: string}
            name: {type: string}
        - type: object
          required: [type, resource]
          properties:
            type: {const: resource}
            resource:
              type: object
              properties:
                uri: {type: string}
                text: {type: string}
                blob: {type: string, contentEncoding: base64}
              additionalProperties: true

    TextBlock:
      type: object
      required: [type, text]
      properties:
        type: {const: text}
        text: {type: string}

    ToolKind: {enum: [read, edit, search, execute, fetch, other]}

    ToolContent:
      oneOf:
        - type: object
          required: [type, content]
          properties:
            type: {const: content}
            content: {$ref: '#/components/schemas/TextBlock'}
            _meta:
              type: object
              required: [widget]
              properties:
                widget:
                  type: object
                  required: [widgetId, widgetType, revision]
                  properties:
                    widgetId: {type: string}
                    widgetType: {type: string}
                    revision: {type: integer}
                    props: {type: object, additionalProperties: true}
                    patch:
                      type: array
                      items: {type: object, additionalProperties: true}
                      description: In place of props, a JSON Patch of them.
        - type: object
          required: [type, path, oldText, newText]
          properties:
            type: {const: diff}
            path: {type: string}
            oldText: {type: [string, 'null']}
            newText: {type: string}

    DaemonCall:
      type: object
      required: [toolCallId, title, kind, status, rawInput, content, locations, _meta]
      properties:
        toolCallId: {type: string}
        title: {type: string}
        kind: {$ref: '#/components/schemas/ToolKind'}
        status: {const: pending}
        rawInput: {}
        content:
          type: array
          items: {$ref: '#/components/schemas/ToolContent'}
        locations:
          type: array
          items:
            type: object
            required: [path]
            properties:
              path: {type: string}
        _meta:
          type: object
          required: [toolName]
          properties:
            toolName: {type: string}

    SessionUpdate:
      oneOf:
        - type: object
          required: [sessionUpdate, content]
          properties:
            sessionUpdate: {enum: [user_message_chunk, agent_message_chunk, agent_thought_chunk]}
            content: {$ref: '#/components/schemas/PromptBlock'}
            _meta:
              type: object
              properties:
                stepReset: {const: true}
                usage:
                  type: object
                  required: [inputTokens, outputTokens, totalTokens]
                  properties:
                    inputTokens: {type: integer}
                    outputTokens: {type: integer}
                    totalTokens: {type: integer}
        - allOf:
            - {$ref: '#/components/schemas/DaemonCall'}
            - type: object
              required: [sessionUpdate]
              properties:
                sessionUpdate: {const: tool_call}
        - type: object
          required: [sessionUpdate, toolCallId, status, content]
          properties:
            sessionUpdate: {const: tool_call_update}
            toolCallId: {type: string}
            status: {enum: [in_progress, completed, failed]}
            content:
              type: array
              items: {$ref: '#/components/schemas/ToolContent'}
            rawOutput: {}

    DaemonEvent:
      allOf:
        - type: object
          required: [v]
          properties:
            id: {type: integer, minimum: 1, description: 'From 1, without holes. A frame for one subscriber has none.'}
            v: {const: 1}
            promptId: {type: string}
            originatorClientId: {type: string}
            _meta:
              type: object
              required: [serverTimestamp]
              properties:
                serverTimestamp: {type: integer}
        - {$ref: '#/components/schemas/DaemonEventBody'}

    DaemonEventBody:
      oneOf:
        - type: object
          required: [type, data]
          properties:
            type: {const: session_update}
            data:
              type: object
              required: [sessionId, update]
              properties:
                sessionId: {type: string}
                update: {$ref: '#/components/schemas/SessionUpdate'}
        - type: object
          required: [type, data]
          properties:
            type: {const: turn_complete}
            data:
              type: object
              required: [sessionId, promptId, stopReason]
              properties:
                sessionId: {type: string}
                promptId: {type: string}
                stopReason: {enum: [end_turn, cancelled]}
        - type: object
          required: [type, data]
          properties:
            type: {const: turn_error}
            data:
              type: object
              required: [sessionId, promptId, message, code]
              properties:
                sessionId: {type: string}
                promptId: {type: string}
                message: {type: string}
                code: {$ref: '#/components/schemas/Code'}
        - type: object
          required: [type, data]
          properties:
            type: {enum: [prompt_cancelled, pending_prompt_added, pending_prompt_started, pending_prompt_completed]}
            data:
              type: object
              required: [sessionId, promptId]
              properties:
                sessionId: {type: string}
                promptId: {type: string}
                text: {type: string}
                queuedAt: {type: integer}
                state: {const: completed}
        - type: object
          required: [type, data]
          properties:
            type: {const: permission_request}
            data:
              type: object
              required: [sessionId, requestId, toolCall, options]
              properties:
                sessionId: {type: string}
                requestId: {type: string}
                toolCall: {$ref: '#/components/schemas/DaemonCall'}
                options:
                  type: array
                  items:
                    allOf:
                      - {$ref: '#/components/schemas/PermissionOption'}
                      - type: object
                        required: [name]
                        properties:
                          name: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {enum: [permission_resolved, permission_already_resolved]}
            data:
              type: object
              required: [requestId, outcome]
              properties:
                sessionId: {type: string}
                requestId: {type: string}
                outcome: {$ref: '#/components/schemas/Outcome'}
        - type: object
          required: [type, data]
          properties:
            type: {enum: [model_switched, model_switch_failed]}
            data:
              type: object
              required: [sessionId]
              properties:
                sessionId: {type: string}
                modelId: {type: string}
                requestedModelId: {type: string}
                error: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {enum: [session_closed, session_reopened, session_died]}
            data:
              type: object
              required: [sessionId, reason]
              properties:
                sessionId: {type: string}
                reason: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {const: replay_complete}
            data:
              type: object
              required: [replayedCount]
              properties:
                replayedCount: {type: integer}
                lastReplayedEventId: {type: integer}
                lastEventId: {type: integer}
        - type: object
          required: [type, data]
          properties:
            type: {const: state_resync_required}
            data:
              type: object
              required: [reason, lastDeliveredId, earliestAvailableId]
              properties:
                reason: {const: epoch_reset}
                detail: {const: epoch_mismatch}
                lastDeliveredId: {type: integer}
                earliestAvailableId: {type: integer}
        - type: object
          required: [type, data]
          properties:
            type: {const: stream_error}
            data:
              type: object
              required: [error]
              properties:
                error: {type: string}

    TranscriptPage:
      type: object
      required: [v, sessionId, events, hasMore, startTime, lastUpdated]
      properties:
        v: {const: 1}
        sessionId: {type: string}
        events:
          type: array
          items:
            type: object
            required: [v, type, data]
            properties:
              v: {const: 1}
              type: {const: session_update}
              data: {$ref: '#/components/schemas/SessionUpdate'}
        hasMore: {type: boolean}
        nextCursor: {type: string}
        startTime: {type: string, format: date-time}
        lastUpdated: {type: string, format: date-time}

    FileHash: {type: string, description: Of all the file's bytes., pattern: '^sha256:[0-9a-f]{64}$'}

    MatchedIgnore: {enum: [file, directory, null], description: What Git ignores it as.}

    TextFileTraits:
      description: Only a window of a file over 256 KiB lacks the hash.
      type: object
      required: [path, sizeBytes, encoding, bom, lineEnding, matchedIgnore]
      properties:
        path: {type: string}
        sizeBytes: {type: integer}
        hash: {$ref: '#/components/schemas/FileHash'}
        encoding: {const: utf-8}
        bom: {type: boolean}
        lineEnding: {enum: [lf, crlf]}
        matchedIgnore: {$ref: '#/components/schemas/MatchedIgnore'}

    FileText:
      allOf:
        - {$ref: '#/components/schemas/TextFileTraits'}
        - type: object
          required: [kind, content, returnedBytes, truncated, originalLineCount, nextCursor, hasMore]
          properties:
            kind: {const: file}
            content: {type: string}
            returnedBytes: {type: integer}
            truncated: {type: boolean}
            originalLineCount: {type: [integer, 'null']}
            nextCursor: {type: [string, 'null']}
            hasMore: {type: boolean}

    FileBytes:
      type: object
      required: [kind, path, offset, sizeBytes, returnedBytes, truncated, contentBase64]
      properties:
        kind: {const: file_bytes}
        path: {type: string}
        offset: {type: integer}
        sizeBytes: {type: integer}
        returnedBytes: {type: integer}
        truncated: {type: boolean}
        contentBase64: {type: string, contentEncoding: base64}
        hash: {$ref: '#/components/schemas/FileHash'}

    FileStat:
      type: object
      required: [kind, path, type, sizeBytes, modifiedMs]
      properties:
        kind: {const: stat}
        path: {type: string}
        type: {enum: [file, directory]}
        sizeBytes: {type: integer}
        modifiedMs: {type: integer}

    FileList:
      type: object
      required: [kind, path, entries, truncated, matchedIgnore]
      properties:
        kind: {const: list}
        path: {type: string}
        entries:
          type: array
          items:
            type: object
            required: [name, kind, ignored]
            properties:
              name: {type: string}
              kind: {enum: [file, directory, symlink]}
              ignored: {type: boolean}
        truncated: {type: boolean}
        matchedIgnore: {$ref: '#/components/schemas/MatchedIgnore'}

    FileWrite:
      description: The mode replace needs expectedHash.
      type: object
      required: [path, content, mode]
      properties:
        path: {type: string}
        content: {type: string}
        mode: {enum: [create, replace]}
        expectedHash: {$ref: '#/components/schemas/FileHash'}
        bom: {type: boolean}
        encoding: {type: string, description: Only UTF-8.}
        lineEnding: {enum: [lf, crlf]}

    FileWritten:
      allOf:
        - {$ref: '#/components/schemas/TextFileTraits'}
        - type: object
          required: [kind, mode, created]
          properties:
            kind: {const: file_write}
            mode: {enum: [create, replace]}
            created: {type: boolean}

    FileEdit:
      type: object
      required: [path, oldText, newText, expectedHash]
      properties:
        path: {type: string}
        oldText: {type: string, minLength: 1, description: It must occur exactly once.}
        newText: {type: string}
        expectedHash: {$ref: '#/components/schemas/FileHash'}

    FileEdited:
      allOf:
        - {$ref: '#/components/schemas/TextFileTraits'}
        - type: object
          required: [kind, replacements]
          properties:
            kind: {const: file_edit}
            replacements: {const: 1}

    JsonRpc:
      description: A message of the Model Context Protocol, whose own schema describes each method.
      type: object
      required: [jsonrpc]
      properties:
        jsonrpc: {const: '2.0'}
        id: {type: [string, integer, 'null']}
        method: {type: string}
        params: {type: object, additionalProperties: true}
        result: {type: object, additionalProperties: true}
        error:
          type: object
          required: [code, message]
          properties:
            code: {type: integer}
            message: {type: string}
            data: {}

    Effect: {enum: [allow, ask, deny]}

    Decision:
      type: object
      required: [effect]
      properties:
        effect: {$ref: '#/components/schemas/Effect'}
        rule: {type: string}
        reason: {type: string}

    TokenSource: {enum: [rotated, configured, generated]}

    GatewayToken:
      type: object
      required: [token, source]
      properties:
        token: {type: string}
        source: {$ref: '#/components/schemas/TokenSource'}

    PendingRequest:
      type: object
      required: [sessionId, requestedAt, requestId, callId, name, origin, questions]
      properties:
        sessionId: {type: string}
        requestedAt: {type: string, format: date-time}
        requestId: {type: string}
        callId: {type: string}
        name: {type: string, description: The tool's.}
        origin: {$ref: '#/components/schemas/Origin'}
        questions: {type: array, items: {$ref: '#/components/schemas/Question'}}
        approval:
          type: object
          required: [params, decision, expires]
          properties:
            source: {type: string}
            params: {type: object, additionalProperties: true}
            decision: {$ref: '#/components/schemas/Decision'}
            expires: {type: string, format: date-time}
        durable: {type: boolean, description: It outlives a restart.}
        workspace: {type: string, description: If the session works in a real folder.}

    AuditEntry:
      type: object
      required: [position, time, sessionId, callId, name, params, origin, outcome, durationMs]
      properties:
        position: {type: integer}
        time: {type: string, format: date-time}
        sessionId: {type: string}
        turnId: {type: string}
        callId: {type: string}
        name: {type: string}
        params: {description: Redacted.}
        origin: {$ref: '#/components/schemas/Origin'}
        user: {type: string}
        profile: {type: string}
        decision: {$ref: '#/components/schemas/Decision'}
        answeredBy: {type: string}
        outcome: {type: string}
        durationMs: {type: number}

    RememberedRule:
      type: object
      required: [name, tool, summary, hash, added]
      properties:
        name: {type: string}
        tool: {type: string}
        source: {type: string}
        profile: {type: string}
        user: {type: string}
        summary: {type: string}
        hash: {type: string}
        by: {type: string}
        added: {type: string, format: date-time}

    PolicyRule:
      type: object
      required: [name, effect, match]
      properties:
        name: {type: string}
        effect: {$ref: '#/components/schemas/Effect'}
        reason: {type: string}
        file: {type: string}
        line: {type: integer}
        match:
          type: object
          properties:
            tools: {type: array, items: {type: string}}
            origins: {type: array, items: {type: string}}
            sources: {type: array, items: {type: string}}
            profiles: {type: array, items: {type: string}}
            users: {type: array, items: {type: string}}
            readOnly: {type: boolean}
            args: {type: object, additionalProperties: true}
            paths: {type: array, items: {type: string}}
            commands: {type: array, items: {type: string}}
            redirects: {type: array, items: {type: string}}
            network: {type: boolean}

    Explanation:
      allOf:
        - {$ref: '#/components/schemas/Decision'}
        - type: object
          required: [origin]
          properties:
            file: {type: string}
            line: {type: integer}
            origin: {$ref: '#/components/schemas/Origin'}
            skipped:
              type: array
              items:
                type: object
                required: [rule, why]
                properties:
                  rule: {type: string}
                  file: {type: string}
                  line: {type: integer}
                  why: {type: string}

    CommandState:
      type: object
      required: [command_id, status, total_bytes]
      properties:
        command_id: {type: string}
        status: {enum: [running, completed, stopped, timed_out, failed]}
        exit_code: {type: integer}
        total_bytes: {type: integer}
        truncated: {type: boolean}

    Command:
      allOf:
        - {$ref: '#/components/schemas/CommandState'}
        - type: object
          required: [kind, workspace, started_at]
          properties:
            kind: {enum: [command, task, terminal]}
            command: {type: string}
            cwd: {type: string}
            workspace: {type: string}
            network: {type: boolean}
            unsandboxed: {type: boolean}
            started_at: {type: string, format: date-time}
            ended_at: {type: string, format: date-time}

    CommandOutput:
      allOf:
        - {$ref: '#/components/schemas/CommandState'}
        - type: object
          required: [output, next_offset, has_more]
          properties:
            output: {type: string}
            next_offset: {type: integer}
            has_more: {type: boolean}
            hint: {type: string}

    TodoStatus: {enum: [pending, in_progress, done]}

    Todos:
      type: object
      required: [todos]
      properties:
        todos:
          type: array
          items:
            type: object
            required: [id, text, status]
            properties:
              id: {type: integer}
              text: {type: string}
              status: {$ref: '#/components/schemas/TodoStatus'}

    MemoryFields:
      type: object
      properties:
        title: {type: string}
        content: {type: string}
        tags: {type: array, items: {type: string}}

    Memory:
      type: object
      required: [id, scope, content, created, updated]
      properties:
        id: {type: string}
        scope: {enum: [project, global]}
        title: {type: string}
        content: {type: string}
        tags: {type: array, items: {type: string}}
        created: {type: string, format: date-time}
        updated: {type: string, format: date-time}

    Skill:
      type: object
      required: [name, description, body]
      properties:
        name: {type: string}
        description: {type: string}
        argumentHint: {type: string}
        userOnly: {type: boolean}
        path: {type: string}
        body: {type: string}

    SkillOrigin:
      type: object
      required: [method, location]
      properties:
        method: {enum: [copy, link, git]}
        location: {type: string, description: "A folder's absolute path, or a Git URL."}
        ref: {type: string}
        subfolder: {type: string}

    ImportedSkill:
      type: object
      required: [name, origin, imported, enabled, status]
      properties:
        name: {type: string}
        description: {type: string}
        origin: {$ref: '#/components/schemas/SkillOrigin'}
        imported: {type: string, format: date-time}
        enabled: {type: boolean}
        status: {enum: [pending, approved, changed, broken]}
        problem: {type: string}
        hash: {type: string}
        files:
          type: array
          items:
            type: object
            required: [path, size]
            properties:
              path: {type: string}
              size: {type: integer}
              executable: {type: boolean}
              binary: {type: boolean}
              text: {type: string}
          description: Only in a review.

    SkillImports:
      type: object
      required: [imported, problems]
      properties:
        imported: {type: array, items: {$ref: '#/components/schemas/ImportedSkill'}}
        problems:
          type: array
          items:
            type: object
            required: [code, severity, source, message]
            properties:
              code: {type: string}
              severity: {enum: [warning, error]}
              source: {type: string}
              message: {type: string}

    McpServer:
      type: object
      required: [name, state, restarts, tools, diagnostics]
      properties:
        name: {type: string}
        state: {enum: [connecting, connected, failed, disabled, closed]}
        protocolVersion: {type: string}
        restarts: {type: integer}
        tools:
          oneOf:
            - type: array
              items:
                type: object
                required: [name, definition]
                properties:
                  name: {type: string}
                  definition: {type: object, additionalProperties: true}
                  changed: {type: boolean}
            - {type: 'null'}
        diagnostics:
          oneOf:
            - type: array
              items:
                type: object
                required: [message]
                properties:
                  file: {type: string}
                  line: {type: integer}
                  server: {type: string}
                  tool: {type: string}
                  message: {type: string}
            - {type: 'null'}
        stderr: {type: string}

    Setting:
      type: object
      required: [name, value, source]
      properties:
        name: {type: string}
        value: {type: string}
        source: {enum: [console, environment, default]}
        switch: {type: boolean}
        locked: {type: boolean, description: Only the environment can change it.}
        atLaunch: {type: boolean, description: A change takes effect at the next start.}

    Connection:
      type: object
      required: [url, token, source, publicHost, client, prompt]
      properties:
        url: {type: string}
        token: {type: string}
        source: {$ref: '#/components/schemas/TokenSource'}
        publicHost: {type: string}
        client: {type: string, description: An mcp.json.}
        prompt: {type: string, description: For an assistant that has no MCP client.}

    TunnelMode: {enum: [quick, named, token]}

    Tunnel:
      type: object
      required: [status, log, others, target, kept]
      properties:
        status:
          type: object
          required: [state]
          properties:
            state: {enum: [stopped, starting, connected, failed]}
            mode: {$ref: '#/components/schemas/TunnelMode'}
            name: {type: string}
            pid: {type: integer}
            host: {type: string}
            cause: {type: string}
        log: {oneOf: [{type: array, items: {type: string}}, {type: 'null'}]}
        others: {type: array, items: {type: integer}, description: The ids of other cloudflared processes.}
        target: {type: string}
        kept:
          type: object
          required: [mode, name, hasToken]
          properties:
            mode: {$ref: '#/components/schemas/TunnelMode'}
            name: {type: string}
            hasToken: {type: boolean}
