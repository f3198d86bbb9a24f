@schedspec @needs:koordinator
Feature: Reusable reservations
  Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/reservation.go

  Background:
    Given a node "worker" with 8 cpu

  @id:RSV-REUSE-1
  Scenario: A reusable reservation serves several owners, and adds up their requests
    Given an available reusable reservation "pool" of 4 cpu and 8Gi memory for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 1 cpu and 2Gi memory
    And pod "b" labelled "app=web" asks for 2 cpu and 3Gi memory
    Then pod "a" is bound using reservation "pool"
    And pod "b" is bound using reservation "pool"
    And reservation "pool" is used by "a, b" for 3 cpu and 5Gi memory
    And reservation "pool" is still Available

  @id:RSV-REUSE-2
  Scenario: An owner and its reservation are counted once, so the rest of the node can be reserved
    Given an available reusable reservation "pool" of 4 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 4 cpu
    When a reservation "rest" of 4 cpu for pods labelled "app=db" is added
    Then reservation "rest" becomes Available on "worker"

  @id:RSV-REUSE-3
  Scenario: A partly used reservation keeps its whole size from strangers, and no more
    Given an available reusable reservation "pool" of 4 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 3 cpu
    When pod "large" asks for 5 cpu
    Then pod "large" stays pending with "Insufficient cpu"
    When pod "exact" asks for 4 cpu
    Then pod "exact" is bound without a reservation

  @id:RSV-REUSE-4
  Scenario Outline: What an owner releases goes back to the reservation, not to the node
    Given an available reusable reservation "pool" of 8 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 8 cpu
    When pod "a" <leaves>
    And pod "stranger" asks for 1 cpu
    Then reservation "pool" is used by no pod
    And pod "stranger" stays pending with "Insufficient cpu"
    When pod "b" labelled "app=web" asks for 8 cpu
    Then pod "b" is bound using reservation "pool"

    Examples:
      | name     | leaves     |
      | deleted  | is deleted |
      | finished | finishes   |

  @id:RSV-REUSE-6
  Scenario: A terminating owner counts until it is gone
    Given an available reusable Restricted reservation "pool" of 2 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 2 cpu:
      """
      spec: {terminationGracePeriodSeconds: 600}
      """
    When pod "a" is deleted
    And pod "b" labelled "app=web" requiring a reservation asks for 2 cpu
    Then pod "b" stays pending with "Reservation(s) Insufficient cpu"
    And reservation "pool" is used by "a"
    When pod "b" is deleted
    And pod "a" finishes terminating
    Then reservation "pool" is used by no pod

  @id:RSV-REUSE-7
  Scenario: The status counts only the resources that are reserved
    Given an available reusable reservation "pool" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 1 cpu and 2Gi memory
    Then reservation "pool" is used by "a" for 1 cpu

  @id:RSV-REUSE-5
  Scenario: Each of a node's reservations counts only its own owners
    Given an available reusable reservation "web" of 4 cpu for pods labelled "app=web"
    And an available reusable reservation "db" of 4 cpu for pods labelled "app=db"
    When pod "a" labelled "app=web" asks for 1 cpu
    And pod "b" labelled "app=db" asks for 3 cpu
    Then reservation "web" is used by "a" for 1 cpu
    And reservation "db" is used by "b" for 3 cpu
