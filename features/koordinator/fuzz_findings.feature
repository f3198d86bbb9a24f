@schedspec @needs:koordinator
Feature: What fuzzing found in Koordinator

  Background:
    Given a node "worker"

  @id:RSV-FUZZ-1
  Scenario: A pod that both ignores reservations and requires one needs a node that has one
    Source: the Reservation plugin's Filter, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go

    When pod "early" labelled "scheduling.koordinator.sh/reservation-ignored=true" requiring a reservation asks for 1 cpu
    Then pod "early" stays pending with "no reservations match reservation affinity"
    When pod "early" is deleted
    And an available reservation "slot" of 2 cpu for pods labelled "app=web" is added
    And pod "late" labelled "scheduling.koordinator.sh/reservation-ignored=true" requiring a reservation asks for 1 cpu
    Then pod "late" is bound without a reservation

  Rule: A reservation keeps its host port
    Source: docs/faults/koordinator-forgotten-port.md, and the design of resource reservation,
    https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20220609-resource-reservation.md

    Background:
      Given an available reservation "slot" of 2 cpu for pods labelled "app=web" with host port 8080

    @id:RSV-FUZZ-2 @needs:api-faults
    Scenario: The port is still reserved after an owner's binding has failed
      Given binding a pod fails
      When pod "owner" labelled "app=web" with host port 8080 asks for 1 cpu
      Then pod "owner" is rejected with "fault injected by schedspec"
      When pod "owner" is deleted
      And the fault is lifted
      And pod "stranger" with host port 8080 asks for 1 cpu
      Then pod "stranger" stays pending with "didn't have free ports"

    @id:RSV-FUZZ-3
    Scenario: The port is still reserved after a matching pod has used it without becoming an owner
      When pod "guest" labelled "app=web" with host port 8080 asks for 1Gi memory
      Then pod "guest" is bound without a reservation
      When pod "guest" is deleted
      And pod "stranger" with host port 8080 asks for 1 cpu
      Then pod "stranger" stays pending with "didn't have free ports"
