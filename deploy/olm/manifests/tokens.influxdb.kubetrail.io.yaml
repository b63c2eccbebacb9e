# Written by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tokens.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Token
    plural: tokens
    singular: token
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: id
          type: string
          jsonPath: .status.id
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: An API token in the organization of a Config, and a Secret that has it.
          type: object
          properties:
            spec:
              default: {}
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                configName:
                  default: default
                  description: "The Config to use, in this namespace. Default: default."
                  type: string
                secretName:
                  description: "The Secret for the token. Default: the one that it has, else <name>-<first 5 digits of its uid>."
                  type: string
                permissions:
                  description: Changing them rotates the token.
                  type: array
                  items:
                    type: object
                    properties:
                      permissionType:
                        description: write does not imply read.
                        type: string
                        enum:
                          - read
                          - write
                      resourceType:
                        description: The type of resource that the permission covers.
                        type: string
                        enum:
                          - annotations
                          - authorizations
                          - buckets
                          - checks
                          - dashboards
                          - dbrp
                          - documents
                          - labels
                          - notebooks
                          - notificationEndpoints
                          - notificationRules
                          - orgs
                          - remotes
                          - replications
                          - scrapers
                          - secrets
                          - sources
                          - tasks
                          - telegrafs
                          - users
                          - variables
                          - views
                          - flows
                          - functions
                          - subscriptions
                      resourceName:
                        description: "Only the resource of this name in InfluxDB. Default: all in the organization."
                        type: string
                      instanceWide:
                        description: All of that type, in every organization.
                        type: boolean
                    required:
                      - permissionType
                      - resourceType
                rotation:
                  type: object
                  properties:
                    everySeconds:
                      description: "Replace a credential of this age. Default: never."
                      type: integer
                      minimum: 60
                    overlapSeconds:
                      description: "The least time that a replaced credential keeps working. It is revoked once no pod can hold it. 0 revokes it at once, whoever holds it. Default: 600."
                      type: integer
                      minimum: 0
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                phase:
                  description: pending, ready or terminating.
                  type: string
                reason:
                  description: The reason for the phase.
                  type: string
                message:
                  description: The message for the phase.
                  type: string
                id:
                  description: The resource's id in InfluxDB.
                  type: string
                orgId:
                  description: The id of its organization.
                  type: string
                addr:
                  description: The address of the server on which the resource was last seen.
                  type: string
                createdAt:
                  description: When an organization or a bucket was created, to tell it from another with the same id.
                  type: string
                inherited:
                  description: The resource was taken over by name from influxdb-operator.
                  type: boolean
                data:
                  description: tokenId is the same as id.
                  type: object
                  additionalProperties:
                    type: string
                secretName:
                  description: The Secret that has the credential.
                  type: string
                formerSecrets:
                  description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                  type: array
                  items:
                    type: string
                sharedWith:
                  description: The namespaces and patterns that its Secret was last shared with.
                  type: array
                  items:
                    type: string
                issuedAt:
                  description: When the credential was put in the Secret.
                  type: string
                  format: date-time
                minting:
                  description: Set from just before a new token is requested until it is in the Secret.
                  type: object
                  properties:
                    request:
                      description: The value of chandler.dev/rotate-at that it answers.
                      type: string
                    orgId:
                      type: string
                      description: The organization that is asked.
                  required:
                    - orgId
                previous:
                  description: Replaced credentials that have yet to be revoked.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Its id in the service.
                      replacedAt:
                        description: When its overlap began. Without it, at the next rotation.
                        type: string
                        format: date-time
                      formerSecrets:
                        description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                        type: array
                        items:
                          type: string
                      sharedWith:
                        description: The namespaces and patterns that its Secret was last shared with.
                        type: array
                        items:
                          type: string
                      changes:
                        description: When each Secret, by uid, got a newer value. Older pods may hold this one.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            time:
                              type: number
                            resourceVersion:
                              type: string
                          required:
                            - resourceVersion
                    required:
                      - id
                holders:
                  description: The first 20 objects of this namespace that may hold a replaced credential.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                        description: Such as Deployment, Job, Pod or Secret.
                      name:
                        type: string
                        description: Its name, in this namespace.
                      pods:
                        description: Some of its pods that may hold the credential.
                        type: array
                        items:
                          type: string
                      fix:
                        type: string
                        description: What makes it drop the credential.
                    required:
                      - kind
                      - name
                      - fix
                losses:
                  description: How often in a row a new credential was soon lost.
                  type: integer
                lastHandledRotateAt:
                  description: The last value of the annotation chandler.dev/rotate-at that was acted on.
                  type: string
                pendingRotateAt:
                  description: A value of that annotation that waits. A later revoke-now does not apply to it.
                  type: string
                lastHandledRevokeNow:
                  description: The last value of the annotation chandler.dev/revoke-now that was acted on.
                  type: string
                orphaned:
                  description: Tokens that have yet to be revoked on a server that the Config no longer names.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Its id in the service.
                      replacedAt:
                        type: string
                        format: date-time
                        description: When its overlap began.
                      formerSecrets:
                        description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                        type: array
                        items:
                          type: string
                      sharedWith:
                        description: The namespaces and patterns that its Secret was last shared with.
                        type: array
                        items:
                          type: string
                      changes:
                        description: When each Secret, by uid, got a newer value. Older pods may hold this one.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            time:
                              type: number
                            resourceVersion:
                              type: string
                          required:
                            - resourceVersion
                      addr:
                        type: string
                        description: The address of its server.
                    required:
                      - id
                      - replacedAt
                      - addr
                inheritedPermissions:
                  description: A digest of the spec at take-over or adoption. While it matches, the token is left as it is.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
