@schedspec @needs:koordinator
Feature: Whom a reservation is for
  Source: ReservationOwner in the API, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/scheduling/v1alpha1/reservation_types.go

  Background:
    Given a node "worker"

  @id:RSV-OWNER-1
  Scenario: A pod with all the selector's labels is an owner
    Given an available reservation "slot" of 2 cpu for pods labelled "app=web, tier=front"
    When pod "a" labelled "app=web, tier=front, extra=yes" asks for 1 cpu
    Then pod "a" is bound using reservation "slot"

  @id:RSV-OWNER-2
  Scenario: A pod with only some of the selector's labels is a stranger
    Given an available reservation "slot" of 2 cpu for pods labelled "app=web, tier=front"
    When pod "a" labelled "app=web, tier=back" asks for 1 cpu
    Then pod "a" is bound without a reservation
    And reservation "slot" is used by no pod

  @id:RSV-OWNER-3
  Scenario: A selector may use expressions
    Given an available reusable reservation "slot" of 2 cpu for any pod:
      """
      spec:
        owners:
          - labelSelector:
              matchExpressions: [{key: app, operator: In, values: [web, api]}]
      """
    When pod "api" labelled "app=api" asks for 1 cpu
    And pod "db" labelled "app=db" asks for 1 cpu
    Then pod "api" is bound using reservation "slot"
    And pod "db" is bound without a reservation

  @id:RSV-OWNER-4
  Scenario: An owner can be one pod, by name
    Given an available reusable reservation "slot" of 2 cpu for pod "chosen"
    When pod "other" asks for 1 cpu
    And pod "chosen" asks for 1 cpu
    Then pod "other" is bound without a reservation
    And pod "chosen" is bound using reservation "slot"

  @id:RSV-OWNER-5
  Scenario Outline: A pod of the right name is a stranger if the reference differs elsewhere
    Given an available reservation "slot" of 2 cpu for any pod:
      """
      spec: {owners: [{object: {name: chosen, <field>: <value>}}]}
      """
    When pod "chosen" asks for 1 cpu
    Then pod "chosen" is bound without a reservation

    Examples:
      | field     | value      |
      | namespace | elsewhere  |
      | uid       | an-old-uid |

  @id:RSV-OWNER-6
  Scenario: An owner can be any pod of one controller
    Given an available reservation "slot" of 2 cpu for any pod:
      """
      spec:
        owners:
          - controller: {apiVersion: example.com/v1, kind: Fleet, name: web, uid: fleet-1, namespace: default}
      """
    When pod "a" asks for 1 cpu:
      """
      metadata:
        ownerReferences:
          - {apiVersion: example.com/v1, kind: Team, name: shop, uid: team-1}
          - {apiVersion: example.com/v1, kind: Fleet, name: web, uid: fleet-1, controller: true}
      """
    Then pod "a" is bound using reservation "slot"

  @id:RSV-OWNER-7
  Scenario Outline: A pod whose controller differs in any way is a stranger
    Given an available reservation "slot" of 2 cpu for any pod:
      """
      spec:
        owners:
          - controller:
              {apiVersion: <version>, kind: <kind>, name: <called>, uid: <uid>, controller: <controls>, namespace: <in>}
      """
    When pod "a" asks for 1 cpu:
      """
      metadata:
        ownerReferences: [{apiVersion: example.com/v1, kind: Fleet, name: web, uid: fleet-1, controller: true}]
      """
    Then pod "a" is bound without a reservation

    Examples:
      | differs    | version        | kind  | called | uid     | controls | in        |
      | apiVersion | example.com/v2 | Fleet | web    | fleet-1 | true     | default   |
      | kind       | example.com/v1 | Flock | web    | fleet-1 | true     | default   |
      | name       | example.com/v1 | Fleet | api    | fleet-1 | true     | default   |
      | uid        | example.com/v1 | Fleet | web    | fleet-2 | true     | default   |
      | controller | example.com/v1 | Fleet | web    | fleet-1 | false    | default   |
      | namespace  | example.com/v1 | Fleet | web    | fleet-1 | true     | elsewhere |

  @id:RSV-OWNER-8
  Scenario: Several owners are alternatives
    Given an available reusable reservation "slot" of 2 cpu for pods labelled "app=web" and pod "chosen"
    When pod "web" labelled "app=web" asks for 1 cpu
    And pod "chosen" asks for 1 cpu
    Then reservation "slot" is used by "web, chosen" for 2 cpu

  @id:RSV-OWNER-9
  Scenario: All the parts of one owner must hold
    Given an available reservation "slot" of 2 cpu for any pod:
      """
      spec: {owners: [{object: {name: chosen}, labelSelector: {matchLabels: {app: web}}}]}
      """
    When pod "chosen" asks for 1 cpu
    And pod "web" labelled "app=web" asks for 1 cpu
    Then pod "chosen" is bound without a reservation
    And pod "web" is bound without a reservation

  @id:RSV-OWNER-10
  Scenario: A change of owners applies to the next pod
    Given an available reusable reservation "slot" of 2 cpu for pods labelled "app=web"
    When reservation "slot" is patched:
      """
      spec: {owners: [{labelSelector: {matchLabels: {app: db}}}]}
      """
    And pod "web" labelled "app=web" asks for 1 cpu
    And pod "db" labelled "app=db" asks for 1 cpu
    Then pod "web" is bound without a reservation
    And pod "db" is bound using reservation "slot"

  @id:RSV-DETAIL-3
  Scenario: An owner passes over a reservation that holds nothing it asks for
    Source: the Reservation plugin, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go

    Given an available reservation "slot" of 2 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 1Gi memory
    Then pod "a" is bound without a reservation
    When pod "b" labelled "app=web" requiring a reservation asks for 1Gi memory
    Then pod "b" is bound using reservation "slot"
