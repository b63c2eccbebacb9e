# Written by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresqls.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: PostgreSql
    plural: postgresqls
    singular: postgresql
    shortNames:
      - pg
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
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
          description: A PostgreSql add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqls.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: MySql
    plural: mysqls
    singular: mysql
    shortNames:
      - my
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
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
          description: A MySql add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redis.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Redis
    plural: redis
    singular: redis
    shortNames:
      - r
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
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
          description: A Redis add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mongodbs.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: MongoDb
    plural: mongodbs
    singular: mongodb
    shortNames:
      - mo
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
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
          description: A MongoDb add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: elasticsearches.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: ElasticSearch
    plural: elasticsearches
    singular: elasticsearch
    shortNames:
      - es
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
        - name: kibana
          type: boolean
          jsonPath: .spec.options.kibana
        - name: apm
          type: boolean
          jsonPath: .spec.options.apm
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
          description: A ElasticSearch add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                    kibana:
                      type: boolean
                      description: Also run Kibana. It applies only at creation.
                    apm:
                      type: boolean
                      description: Also run APM. It applies only at creation.
                  required:
                    - version
                    - encryption
                    - kibana
                    - apm
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pulsars.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Pulsar
    plural: pulsars
    singular: pulsar
    shortNames:
      - pulse
      - pul
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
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
          description: A Pulsar add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                  required:
                    - region
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kvs.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: KV
    plural: kvs
    singular: kv
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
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
          description: A KV add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                  required:
                    - region
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configproviders.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: ConfigProvider
    plural: configproviders
    singular: configprovider
    shortNames:
      - cp
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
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
          description: A ConfigProvider add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                variables:
                  description: These win over variablesFrom. With neither, the add-on keeps the variables that it has.
                  type: object
                  additionalProperties:
                    type: string
                variablesFrom:
                  description: Secrets to take variables from; the last wins.
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        type: object
                        properties:
                          name:
                            type: string
                          namespace:
                            description: Another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      keys:
                        description: "Variables, and the key that gives each. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                    required:
                      - secretRef
              required:
                - organisation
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: metabases.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Metabase
    plural: metabases
    singular: metabase
    shortNames:
      - mb
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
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
          description: A Metabase add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: keycloaks.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Keycloak
    plural: keycloaks
    singular: keycloak
    shortNames:
      - kc
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
        - name: admin_url
          type: string
          jsonPath: .status.admin_url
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
          description: A Keycloak add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: matomos.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Matomo
    plural: matomos
    singular: matomo
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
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
          description: A Matomo add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: otoroshis.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Otoroshi
    plural: otoroshis
    singular: otoroshi
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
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
          description: A Otoroshi add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cellars.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Cellar
    plural: cellars
    singular: cellar
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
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
          description: A Cellar add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: azimutts.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Azimutt
    plural: azimutts
    singular: azimutt
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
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
          description: A Azimutt add-on at Clever Cloud, and a Secret with its variables.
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
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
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
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configs.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Config
    plural: configs
    singular: config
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
        - name: organization
          type: string
          jsonPath: .spec.orgName
        - name: version
          type: string
          jsonPath: .status.version
        - name: address
          type: string
          jsonPath: .spec.addr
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
          description: How to reach an InfluxDB 2 server, and with which token.
          type: object
          properties:
            spec:
              default: {}
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                addr:
                  default: http://influxdb2.influxdb2-system.svc.cluster.local
                  description: "The server's URL. Default: http://influxdb2.influxdb2-system.svc.cluster.local."
                  type: string
                orgName:
                  default: influxdata
                  description: "The organization that Buckets and Tokens go in. Default: influxdata."
                  type: string
                tokenSecretName:
                  default: influxdb-token
                  description: 'The Secret whose key "token" is the credential. Default: influxdb-token.'
                  type: string
                tokenSecretNamespace:
                  description: "Another namespace needs chandler.dev/share-with on the Secret. Default: this one."
                  type: string
                caBundle:
                  description: PEM certificates to trust beside the usual ones.
                  type: string
                caSecretName:
                  description: A Secret here whose key "ca.crt" has such certificates.
                  type: string
                allowBuckets:
                  description: Let Buckets name this Config. The one named default always does.
                  type: boolean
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
                reachable:
                  description: Whether InfluxDB 2 answers at the address.
                  type: boolean
                version:
                  description: The server's version.
                  type: string
                tokenAccepted:
                  description: Absent while the token cannot be tried.
                  type: boolean
                copyOf:
                  description: The Secret of the Token whose value the Config's own Secret has.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: organizations.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Organization
    plural: organizations
    singular: organization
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
          description: An organization in InfluxDB.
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
                name:
                  description: "The name in InfluxDB, which cannot change once the resource exists. Default: the object's."
                  type: string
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
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || (!has(oldSelf.status.id) && (!has(oldSelf.status.creation) || oldSelf.status.creation != 'Requested')) || (has(self.spec.name) && self.spec.name != '' ? self.spec.name : self.metadata.name) == (has(oldSelf.spec.name) && oldSelf.spec.name != '' ? oldSelf.spec.name : oldSelf.metadata.name)"
              message: spec.name cannot change once it exists in InfluxDB; make another object instead
            - rule: oldSelf.hasValue() || self.metadata.name != 'influxdata'
              optionalOldSelf: true
              message: the name influxdata is reserved for the server's own organization; choose another
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: buckets.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Bucket
    plural: buckets
    singular: bucket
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
          description: A bucket in the organization of a Config.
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
                  description: "The Config to use. Any other must set allowBuckets. Default: default."
                  type: string
                name:
                  description: "The name in InfluxDB, which cannot change once the resource exists. Default: the object's."
                  type: string
                description:
                  description: The description in InfluxDB. If unset, one that was set there is kept.
                  type: string
                secondsTtl:
                  description: "How long data is kept: 0 for ever, or 3600 or more. Lowering it destroys data. Unset, a new bucket keeps data for ever, and a retention that was set in InfluxDB stays."
                  type: integer
                  maximum: 9223372036
                  format: int64
                  x-kubernetes-validations:
                    - rule: self == 0 || self >= 3600
                      message: "secondsTtl must be 0 (for ever) or at least 3600: InfluxDB cannot keep data for under an hour"
                enforceRetention:
                  description: Also shorten a retention that was made longer in InfluxDB. That destroys data.
                  type: boolean
                dbrp:
                  description: The names by which 1.x clients reach the bucket.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      database:
                        type: string
                        minLength: 1
                        description: The database, to a 1.x client.
                      retentionPolicy:
                        default: autogen
                        description: "The retention policy, to a 1.x client. Default: autogen."
                        type: string
                      default:
                        description: Serve requests that name no retention policy.
                        type: boolean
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
                secondsTtl:
                  description: The last spec.secondsTtl that was acted on.
                  type: integer
                description:
                  description: The description that Chandler has set.
                  type: string
                createdDbrp:
                  description: The mappings that Chandler created, and so may remove.
                  type: array
                  items:
                    type: string
                dbrp:
                  description: Replaced by createdDbrp at the next reconcile.
                  type: array
                  items:
                    type: string
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || (!has(oldSelf.status.id) && (!has(oldSelf.status.creation) || oldSelf.status.creation != 'Requested')) || (has(self.spec.name) && self.spec.name != '' ? self.spec.name : self.metadata.name) == (has(oldSelf.spec.name) && oldSelf.spec.name != '' ? oldSelf.spec.name : oldSelf.metadata.name)"
              message: spec.name cannot change once it exists in InfluxDB; make another object instead
---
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresservers.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: PostgresServer
    plural: postgresservers
    singular: postgresserver
    shortNames:
      - pgserver
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: version
          type: string
          jsonPath: .status.version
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
          description: How to reach a PostgreSQL server as its administrator.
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
                secretName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: "The administrator's Secret: host, username and password, and optionally port, database and ca.crt."
                sslMode:
                  default: verify-full
                  description: "As in libpq, for Chandler and for applications. Default: verify-full."
                  type: string
                  enum:
                    - verify-full
                    - verify-ca
                    - require
                    - disable
                passwordEncoding:
                  default: Scram
                  description: "Plain is for a server that refuses SCRAM verifiers, and may reach its log. Default: Scram."
                  type: string
                  enum:
                    - Scram
                    - Plain
                applicationAddress:
                  description: "Where applications connect, such as a PgBouncer. Default: the administrator's address."
                  type: object
                  properties:
                    host:
                      type: string
                      minLength: 1
                      description: A host name or an IP address.
                    port:
                      default: 5432
                      description: "Default: 5432."
                      type: integer
                      minimum: 1
                      maximum: 65535
                  required:
                    - host
                allowAdoption:
                  description: Existing databases that another namespace may adopt.
                  type: array
                  items:
                    type: object
                    properties:
                      database:
                        type: string
                        description: Its name in PostgreSQL.
                      namespace:
                        type: string
                        description: The namespace that may adopt it.
                    required:
                      - database
                      - namespace
              required:
                - secretName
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
                version:
                  description: The server's version.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresdatabases.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: PostgresDatabase
    plural: postgresdatabases
    singular: postgresdatabase
    shortNames:
      - pgdb
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: server
          type: string
          jsonPath: .spec.server
        - name: database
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
          description: A database on a PostgresServer.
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
                deletionPolicy:
                  default: Retain
                  description: "Delete drops the database and its data together with this object. Default: Retain."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The name of an existing database to take over.
                  type: string
                server:
                  type: string
                  maxLength: 317
                  pattern: ^([a-z0-9][-a-z0-9]*\/)?[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: A PostgresServer, as name or namespace/name. Fixed once the database exists.
              required:
                - server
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
                id:
                  description: Its name in PostgreSQL.
                  type: string
                ownerRole:
                  description: The role that owns it, and that cannot log in.
                  type: string
                markedUid:
                  description: The uid that was put in the comment of that role.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.id) || self.spec.server == oldSelf.spec.server"
              message: spec.server cannot change once it exists in PostgreSQL; make another object instead
---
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
---
apiVersion: v1
kind: Namespace
metadata:
  name: chandler-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: chandler
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: chandler
  labels:
    app.kubernetes.io/name: chandler
rules:
  - apiGroups:
      - ""
    resources:
      - secrets
      - configmaps
    verbs:
      - get
      - list
      - watch
      - patch
      - create
      - delete
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
      - statefulsets
      - daemonsets
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
      - watch
      - get
  - apiGroups:
      - batch
    resources:
      - cronjobs
    verbs:
      - list
      - watch
  - apiGroups:
      - argoproj.io
    resources:
      - rollouts
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - api.clever-cloud.com
    resources:
      - postgresqls
      - mysqls
      - redis
      - mongodbs
      - elasticsearches
      - pulsars
      - kvs
      - configproviders
      - metabases
      - keycloaks
      - matomos
      - otoroshis
      - cellars
      - azimutts
    verbs:
      - list
      - watch
      - patch
  - apiGroups:
      - api.clever-cloud.com
    resources:
      - postgresqls/status
      - mysqls/status
      - redis/status
      - mongodbs/status
      - elasticsearches/status
      - pulsars/status
      - kvs/status
      - configproviders/status
      - metabases/status
      - keycloaks/status
      - matomos/status
      - otoroshis/status
      - cellars/status
      - azimutts/status
    verbs:
      - patch
  - apiGroups:
      - influxdb.kubetrail.io
    resources:
      - configs
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - influxdb.kubetrail.io
    resources:
      - configs/status
      - organizations/status
      - buckets/status
      - tokens/status
    verbs:
      - patch
  - apiGroups:
      - influxdb.kubetrail.io
    resources:
      - organizations
      - buckets
      - tokens
    verbs:
      - list
      - watch
      - patch
  - apiGroups:
      - chandler.dev
    resources:
      - postgresservers
      - postgresdatabases
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - chandler.dev
    resources:
      - postgresservers/status
      - postgresdatabases/status
      - postgresusers/status
    verbs:
      - patch
  - apiGroups:
      - chandler.dev
    resources:
      - postgresusers
    verbs:
      - list
      - watch
      - patch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: chandler
  labels:
    app.kubernetes.io/name: chandler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: chandler
subjects:
  - kind: ServiceAccount
    name: chandler
    namespace: chandler-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: chandler-leader-election
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: chandler-leader-election
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: chandler-leader-election
subjects:
  - kind: ServiceAccount
    name: chandler
    namespace: chandler-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: chandler-view
  labels:
    app.kubernetes.io/name: chandler
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups:
      - api.clever-cloud.com
    resources:
      - postgresqls
      - mysqls
      - redis
      - mongodbs
      - elasticsearches
      - pulsars
      - kvs
      - configproviders
      - metabases
      - keycloaks
      - matomos
      - otoroshis
      - cellars
      - azimutts
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - influxdb.kubetrail.io
    resources:
      - configs
      - organizations
      - buckets
      - tokens
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - chandler.dev
    resources:
      - postgresservers
      - postgresdatabases
      - postgresusers
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: chandler-edit
  labels:
    app.kubernetes.io/name: chandler
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups:
      - influxdb.kubetrail.io
    resources:
      - buckets
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - chandler.dev
    resources:
      - postgresdatabases
      - postgresusers
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chandler
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: chandler
      app.kubernetes.io/instance: chandler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: chandler
        app.kubernetes.io/instance: chandler
    spec:
      serviceAccountName: chandler
      enableServiceLinks: false
      containers:
        - name: chandler
          image: chandler:0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --modules=secrets,rollout,clevercloud,influxdb,postgres
            - --lease-name=chandler
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_SERVICE_ACCOUNT
              valueFrom:
                fieldRef:
                  fieldPath: spec.serviceAccountName
          ports:
            - name: http
              containerPort: 7080
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /livez
              port: http
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: clever-cloud
              mountPath: /etc/clever-kubernetes-operator
              readOnly: true
      volumes:
        - name: tmp
          emptyDir: {}
        - name: clever-cloud
          secret:
            secretName: clever-kubernetes-operator-configuration
            optional: true
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: chandler
              app.kubernetes.io/instance: chandler
---
apiVersion: v1
kind: Service
metadata:
  name: chandler
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
spec:
  selector:
    app.kubernetes.io/name: chandler
    app.kubernetes.io/instance: chandler
  ports:
    - name: http
      port: 7080
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: chandler
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: chandler
      app.kubernetes.io/instance: chandler
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: chandler
  namespace: chandler-system
  labels:
    app.kubernetes.io/name: chandler
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: chandler
      app.kubernetes.io/instance: chandler
  policyTypes:
    - Ingress
    - Egress
  ingress:
    - ports:
        - port: 7080
          protocol: TCP
  egress:
    - {}
