@schedspec @needs:koordinator
Feature: How a reservation expires
  Source: ttl and expires in the API, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/scheduling/v1alpha1/reservation_types.go

  Background:
    Given a node "worker" with 8 cpu

  @id:RSV-EXPIRY-1
  Scenario: A reservation fails when its ttl is up, and not before
    When an available reservation "slot" of 4 cpu for pods labelled "app=web" with a ttl of 5 seconds is added
    Then reservation "slot" is still Available
    When 5 seconds pass
    Then reservation "slot" has:
      """
      status:
        phase: Failed
        conditions:
          - {type: Scheduled, status: "True"}
          - {type: Ready, status: "False", reason: Expired}
      """

  @id:RSV-EXPIRY-2
  Scenario: A reservation fails once the time in expires has passed
    Given an available reservation "slot" of 4 cpu for pods labelled "app=web":
      """
      spec: {expires: "2999-01-01T00:00:00Z"}
      """
    Then reservation "slot" is still Available
    When reservation "slot" is patched:
      """
      spec: {expires: "2001-01-01T00:00:00Z"}
      """
    Then reservation "slot" becomes Failed

  @id:RSV-EXPIRY-3
  Scenario: An expired reservation gives its capacity back and serves no one
    Given an available reservation "slot" of 8 cpu for pods labelled "app=web"
    When reservation "slot" is patched:
      """
      spec: {expires: "2001-01-01T00:00:00Z"}
      """
    Then reservation "slot" becomes Failed
    When pod "a" labelled "app=web" asks for 4 cpu
    And pod "stranger" asks for 4 cpu
    Then pod "a" is bound without a reservation
    And pod "stranger" is bound without a reservation

  @id:RSV-EXPIRY-4
  Scenario: Owners outlive their reservation, and still count on the node
    Given an available reusable reservation "pool" of 8 cpu for pods labelled "app=web"
    And pod "owner" labelled "app=web" runs with 5 cpu
    When reservation "pool" is patched:
      """
      spec: {expires: "2001-01-01T00:00:00Z"}
      """
    Then reservation "pool" becomes Failed
    And pod "owner" is untouched
    When pod "stranger" asks for 4 cpu
    Then pod "stranger" stays pending with "Insufficient cpu"

  @id:RSV-EXPIRY-5
  Scenario: A ttl of zero turns expiry off, even with expires in the past
    Given an available reusable reservation "pool" of 4 cpu for pods labelled "app=web" with a ttl of 0 seconds:
      """
      spec: {expires: "2001-01-01T00:00:00Z"}
      """
    When pod "a" labelled "app=web" asks for 1 cpu
    Then reservation "pool" is used by "a"
    And reservation "pool" is still Available

  @id:RSV-EXPIRY-6
  Scenario: Succeeded outlasts the ttl
    Source: Koordinator issue 499, https://github.com/koordinator-sh/koordinator/issues/499

    Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
    When pod "a" labelled "app=web" asks for 1 cpu
    Then reservation "slot" becomes Succeeded
    When reservation "slot" is patched:
      """
      spec: {ttl: 1s}
      """
    And 4 seconds pass
    Then reservation "slot" is still Succeeded

  @id:RSV-EXPIRY-7
  Scenario: A reservation fails with its node, and is not moved
    Given a node "spare"
    And an available reservation "slot" of 4 cpu for pods labelled "app=web" on "worker"
    And an available reservation "other" of 4 cpu for pods labelled "app=web" on "spare"
    When node "worker" is deleted
    Then reservation "slot" becomes Failed on "worker"
    And reservation "other" is still Available

  @id:RSV-EXPIRY-8
  Scenario: A reservation does not inherit the ttl of a deleted one with the same name
    Given an available reservation "slot" of 1 cpu for pods labelled "app=web" with a ttl of 2 seconds
    And an available reservation "gone" of 1 cpu for pods labelled "app=web" with a ttl of 2 seconds
    When reservation "gone" is deleted
    And reservation "slot" is deleted
    And an available reservation "slot" of 1 cpu for pods labelled "app=web" is added
    And 4 seconds pass
    Then reservation "slot" is still Available

  @id:RSV-DETAIL-12
  Scenario: The ttl ends a reservation before a later expires
    Source: the Reservation controller, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/controller/controller.go

    Given an available reservation "slot" of 4 cpu for pods labelled "app=web":
      """
      spec: {expires: "2999-01-01T00:00:00Z"}
      """
    When 2 seconds pass
    And reservation "slot" is patched:
      """
      spec: {ttl: 1s}
      """
    Then reservation "slot" becomes Failed

  @id:RSV-DETAIL-13
  Scenario: A reservation that was never placed does not expire
    Source: since 1.7, Koordinator pull request 2575, https://github.com/koordinator-sh/koordinator/pull/2575

    When a reservation "slot" of 9 cpu for pods labelled "app=web" with a ttl of 1 second is added
    And 4 seconds pass
    Then reservation "slot" is still Pending
