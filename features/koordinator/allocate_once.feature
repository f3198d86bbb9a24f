@schedspec @needs:koordinator
Feature: allocateOnce reservations
  Source: Koordinator pull request 478, https://github.com/koordinator-sh/koordinator/pull/478

  Background:
    Given a node "worker" with 8 cpu

  @id:RSV-ONCE-1
  Scenario: The first owner uses the reservation up
    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 2 cpu
    Then pod "a" is bound to "worker" using reservation "slot"
    And reservation "slot" becomes Succeeded
    When pod "b" labelled "app=web" asks for 2 cpu
    Then pod "b" is bound without a reservation

  @id:RSV-ONCE-2
  Scenario: A reservation is allocateOnce unless it says otherwise
    Given an available reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 2 cpu
    Then reservation "slot" becomes Succeeded

  @id:RSV-ONCE-3
  Scenario: A used reservation records its owner and is no longer ready
    Given an available allocate-once reservation "slot" of 4 cpu and 8Gi memory for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 2 cpu and 1Gi memory
    Then reservation "slot" is used by "a" for 2 cpu and 1Gi memory
    And reservation "slot" has:
      """
      status:
        phase: Succeeded
        nodeName: worker
        conditions:
          - {type: Scheduled, status: "True", reason: Scheduled}
          - {type: Ready, status: "False", reason: Succeeded}
      """

  @id:RSV-ONCE-4
  Scenario: What the owner left unused returns to the node
    Given an available allocate-once reservation "slot" of 8 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 2 cpu
    Then reservation "slot" becomes Succeeded
    When pod "stranger" asks for 6 cpu
    Then pod "stranger" is bound without a reservation

  @id:RSV-ONCE-5
  Scenario: The owner still counts on the node once the reservation has succeeded
    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 4 cpu
    Then reservation "slot" becomes Succeeded
    When pod "b" labelled "app=web" asks for 5 cpu
    Then pod "b" stays pending with "Insufficient cpu"

  @id:RSV-ONCE-6
  Scenario: A pod that requires a reservation cannot have a used one
    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 1 cpu
    Then reservation "slot" becomes Succeeded
    When pod "b" labelled "app=web" requiring a reservation asks for 1 cpu
    Then pod "b" stays pending with "no reservations match reservation affinity"

  @id:RSV-ONCE-7
  Scenario: Deleting the owner does not bring the reservation back
    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 2 cpu
    Then reservation "slot" becomes Succeeded
    When pod "a" is deleted
    And pod "b" labelled "app=web" asks for 2 cpu
    Then pod "b" is bound without a reservation
    And reservation "slot" is still Succeeded
    And reservation "slot" is used by "a" for 2 cpu

  @id:RSV-ONCE-8
  Scenario: Of owners that arrive together, one gets the reservation
    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pods "a, b, c" labelled "app=web" each ask for 1 cpu
    Then reservation "slot" goes to 1 of "a, b, c"

  @id:RSV-ONCE-9
  Scenario: A stranger does not use the reservation up
    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "stranger" asks for 2 cpu
    Then pod "stranger" is bound without a reservation
    And reservation "slot" is still Available

  @id:RSV-SAFETY-1
  Scenario: Of owners that require it and arrive together, one gets the reservation
    Source: docs/faults/koordinator-allocate-once-race.md, and the API's description of allocateOnce,
    https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/scheduling/v1alpha1/reservation_types.go

    Given an available allocate-once reservation "slot" of 8 cpu for pods labelled "app=web"
    When pods "a, b, c, d" labelled "app=web" requiring a reservation each ask for 1 cpu
    Then reservation "slot" goes to 1 of "a, b, c, d"
