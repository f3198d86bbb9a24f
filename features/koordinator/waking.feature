@schedspec @needs:koordinator @exclusive
Feature: What wakes a pod that Koordinator's plugins have refused
  A pod that misses its event waits for the queue's five-minute flush, which is longer than any step waits.

  Source: the events that the plugins register, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go
  and https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/deviceshare/plugin.go

  Background:
    Given a node "worker" with 8 cpu

  @id:RSV-WAKE-1
  Scenario: A waiting pod is placed when its reservation appears
    When pod "a" labelled "app=web" requiring a reservation asks for 1 cpu
    Then pod "a" stays pending with "no reservations match reservation affinity"
    When a reservation "slot" of 4 cpu for pods labelled "app=web" is added
    Then pod "a" is bound using reservation "slot"

  @id:RSV-WAKE-2
  Scenario: A waiting owner gets in when the reservation becomes schedulable
    Given an available reservation "slot" of 4 cpu for pods labelled "app=web", cordoned
    When pod "a" labelled "app=web" requiring a reservation asks for 1 cpu
    Then pod "a" stays pending with "is unschedulable"
    When reservation "slot" is patched:
      """
      spec: {unschedulable: false}
      """
    Then pod "a" is bound using reservation "slot"

  @id:RSV-WAKE-3
  Scenario: A waiting owner gets in when another leaves
    Given an available reusable Restricted reservation "pool" of 2 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 2 cpu
    When pod "b" labelled "app=web" requiring a reservation asks for 2 cpu
    Then pod "b" stays pending with "Reservation(s) Insufficient cpu"
    When pod "a" is deleted
    Then pod "b" is bound using reservation "pool"

  @id:RSV-WAKE-4
  Scenario: An owner that is too large for its reservations gets in once one of them goes
    Given an available reusable Aligned reservation "one" of 4 cpu for pods labelled "app=web"
    And an available reusable Aligned reservation "two" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" requiring a reservation asks for 6 cpu
    Then pod "a" stays pending with "Insufficient cpu by node"
    When reservation "two" is deleted
    Then pod "a" is bound using reservation "one"

  @id:RSV-WAKE-5
  Scenario: A waiting stranger gets in when the reservation in its way is deleted
    Source: docs/faults/koordinator-lost-wake-up.md, and
    https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/frameworkext/eventhandlers/reservation_handler.go

    Given an available reservation "slot" of 8 cpu for pods labelled "app=web"
    When pod "stranger" asks for 8 cpu
    Then pod "stranger" stays pending with "Insufficient cpu"
    When reservation "slot" is deleted
    Then pod "stranger" is bound without a reservation

  @id:RSV-WAKE-6
  Scenario: A reservation is placed when the one whose policy conflicts with it is deleted
    Given an available reservation "first" of 1 cpu for pods labelled "app=web"
    When an Aligned reservation "second" of 1 cpu for pods labelled "app=db" is added
    Then reservation "second" stays pending with "reservation allocate policy conflict"
    When reservation "first" is deleted
    Then reservation "second" becomes Available

  @id:DEV-WAKE-1
  Scenario: A waiting pod gets a card that recovers
    Given node "worker" has 1 rdma card
    And rdma card 0 of node "worker" becomes unhealthy
    When pod "a" asks for 100 koordinator.sh/rdma
    Then pod "a" stays pending with "Insufficient rdma devices"
    When rdma card 0 of node "worker" becomes healthy
    Then pod "a" is given rdma card "0"

  @id:DEV-WAKE-2
  Scenario: An owner that requires a reservation waits for its card to recover
    Given node "worker" has 1 gpu card
    And an available reusable Restricted reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
    And gpu card 0 of node "worker" becomes unhealthy
    When pod "a" labelled "app=ml" requiring a reservation asks for 100 koordinator.sh/gpu
    Then pod "a" stays pending with "Reservation(s) Insufficient gpu devices"
    When gpu card 0 of node "worker" becomes healthy
    Then pod "a" is on the cards of reservation "slot"

  @id:DEV-WAKE-3
  Scenario: A waiting pod gets the card of a pod that is deleted
    Given node "worker" has 1 gpu card
    And pod "a" runs with 1 nvidia.com/gpu
    When pod "b" asks for 100 koordinator.sh/gpu
    Then pod "b" stays pending with "Insufficient gpu devices"
    When pod "a" is deleted
    Then pod "b" is given gpu card "0"

  @id:DEV-WAKE-4
  Scenario: A waiting pod gets the card of a reservation that is deleted
    Given node "worker" has 1 gpu card
    And an available reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
    When pod "stranger" asks for 1 nvidia.com/gpu
    Then pod "stranger" stays pending with "Insufficient gpu devices"
    When reservation "slot" is deleted
    Then pod "stranger" is given gpu card "0"
