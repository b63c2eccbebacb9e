# Written by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresusers.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: PostgresUser
    plural: postgresusers
    singular: postgresuser
    shortNames:
      - pguser
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: database
          type: string
          jsonPath: .spec.database
        - name: access
          type: string
          jsonPath: .spec.access
        - name: issued
          type: date
          jsonPath: .status.issuedAt
        - name: login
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
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Access to a PostgresDatabase, and a Secret with its credentials.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                database:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: A PostgresDatabase of this namespace. Fixed once a login exists.
                access:
                  default: ReadWrite
                  description: "Only an Owner may change the schema. Default: ReadWrite."
                  type: string
                  enum:
                    - Owner
                    - ReadWrite
                    - ReadOnly
                secretName:
                  description: "The Secret for the credentials. Default: the object's name."
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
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
                deletionPolicy:
                  description: "Delete drains and locks the logins. Retain leaves them and the Secret. Default: Delete."
                  type: string
                  enum:
                    - Delete
                    - Retain
              required:
                - database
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
                id:
                  description: The login that the Secret has.
                  type: string
                binding:
                  description: For the Service Binding specification.
                  type: object
                  properties:
                    name:
                      type: string
                      description: The Secret.
                  required:
                    - name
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
                  description: Set from just before a new credential is requested until it is in the Secret.
                  type: object
                  properties:
                    request:
                      description: The value of chandler.dev/rotate-at that it answers.
                      type: string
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
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.id) || self.spec.database == oldSelf.spec.database"
              message: spec.database cannot change once it exists in PostgreSQL; make another object instead
