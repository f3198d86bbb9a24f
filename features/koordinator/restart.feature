@schedspec @needs:koordinator @needs:restart @exclusive
Feature: A restarted scheduler rebuilds its state from the API
  Source: the design of resource reservation, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20220609-resource-reservation.md

  Background:
    Given a node "worker" with 8 cpu

  @id:RSV-RESTART-1
  Scenario: A reservation keeps its capacity, and its owners keep their part of it
    Given an available reusable Restricted reservation "pool" of 4 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 3 cpu
    When the scheduler restarts
    And pod "large" asks for 5 cpu
    And pod "b" labelled "app=web" requiring a reservation asks for 2 cpu
    Then pod "large" stays pending with "Insufficient cpu"
    And pod "b" stays pending with "Reservation(s) Insufficient cpu"
    When pod "exact" asks for 4 cpu
    And pod "c" labelled "app=web" asks for 1 cpu
    Then pod "exact" is bound without a reservation
    And reservation "pool" is used by "a, c" for 4 cpu

  @id:RSV-RESTART-2
  Scenario: A used reservation stays used, and a pending one is still tried
    Given an available allocate-once reservation "slot" of 8 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 2 cpu
    Then reservation "slot" becomes Succeeded
    When a reservation "waiting" of 7 cpu for pods labelled "app=db" is added
    And the scheduler restarts
    And pod "a" is deleted
    Then reservation "waiting" becomes Available
    When pod "b" labelled "app=web" asks for 1 cpu
    Then pod "b" is bound without a reservation

  @id:RSV-RESTART-3
  Scenario: A reservation that no one has used yet still keeps strangers out
    Given an available reservation "slot" of 8 cpu for pods labelled "app=web"
    When the scheduler restarts
    And pod "stranger" asks for 1 cpu
    Then pod "stranger" stays pending with "Insufficient cpu"

  @id:DEV-RESTART-1
  Scenario: Cards stay with the pods and reservations that hold them
    Given node "worker" has 3 gpu cards
    And an available reservation "slot" of 60 koordinator.sh/gpu for pods labelled "app=ml"
    And pod "a" runs with 60 koordinator.sh/gpu
    When the scheduler restarts
    And pod "b" asks for 60 koordinator.sh/gpu
    Then pod "b" is off the cards of pod "a"
    And pod "b" is off the cards of reservation "slot"
    When pod "c" asks for 60 koordinator.sh/gpu
    Then pod "c" stays pending with "Insufficient gpu devices"
