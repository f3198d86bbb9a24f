@schedspec @needs:koordinator
Feature: Choosing among reservations
  Source: the Reservation plugin's scoring, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/scoring.go

  Rule: On one node

    Background:
      Given a node "worker" with 16 cpu

    @id:RSV-CHOICE-1
    Scenario: The tightest fit wins
      Given an available reservation "large" of 6 cpu for pods labelled "app=web"
      And an available reservation "snug" of 2 cpu for pods labelled "app=web"
      And an available reservation "medium" of 4 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "snug"

    @id:RSV-CHOICE-2
    Scenario: What owners already use counts towards the fit
      Given an available reusable reservation "empty" of 4 cpu for pods labelled "app=web"
      And an available reusable reservation "busy" of 8 cpu for pods labelled "app=web"
      And pod "first" labelled "app=web" requiring reservation "busy" runs with 5 cpu
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "busy"

    @id:RSV-CHOICE-3
    Scenario: A reservation that holds the pod beats one that it would overflow
      Given an available reservation "small" of 1 cpu for pods labelled "app=web"
      And an available reservation "large" of 8 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "large"

    @id:RSV-CHOICE-4
    Scenario: The fit is the mean over all that a reservation holds
      Given an available reservation "both" of 2 cpu and 8Gi memory for pods labelled "app=web"
      And an available reservation "cpu" of 3 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "cpu"

    @id:RSV-CHOICE-5
    Scenario: The lowest order wins, whatever the fit
      Given an available reservation "snug" of 2 cpu for pods labelled "app=web"
      And an available reservation "tenth" of 4 cpu for pods labelled "app=web" with order 10
      And an available reservation "ninth" of 6 cpu for pods labelled "app=web" with order 9
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "ninth"

    @id:RSV-CHOICE-6
    Scenario Outline: An order of zero, or one that is no number, is no order
      Given an available reservation "large" of 6 cpu for pods labelled "app=web" with labels "scheduling.koordinator.sh/reservation-order=<order>"
      And an available reservation "snug" of 2 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "snug"

      Examples:
        | order |
        | 0     |
        | first |

    @id:RSV-CHOICE-7
    Scenario: An order does not help a reservation that the pod does not fit
      Given an available Restricted reservation "first" of 1 cpu for pods labelled "app=web" with order 1
      And an available Restricted reservation "second" of 4 cpu for pods labelled "app=web" with order 2
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "second"

  Rule: Across nodes

    Background:
      Given a node "roomy" with 64 cpu
      And a node "small" with 8 cpu

    @id:RSV-CHOICE-8
    Scenario: An owner goes to its reservation rather than to an emptier node
      Given an available reservation "slot" of 8 cpu for pods labelled "app=web" on "small"
      When pod "a" labelled "app=web" asks for 1 cpu
      Then pod "a" is bound to "small" using reservation "slot"

    @id:RSV-CHOICE-9
    Scenario: The node with the tightest reservation wins
      Given an available reservation "large" of 5 cpu for pods labelled "app=web" on "roomy"
      And an available reservation "snug" of 4 cpu for pods labelled "app=web" on "small"
      When pod "a" labelled "app=web" asks for 4 cpu
      Then pod "a" is bound to "small" using reservation "snug"

    @id:RSV-CHOICE-10
    Scenario: The node with the lowest order wins
      Given an available reservation "second" of 2 cpu for pods labelled "app=web" on "roomy" with order 2
      And an available reservation "first" of 8 cpu for pods labelled "app=web" on "small" with order 1
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound to "small" using reservation "first"

    @id:RSV-CHOICE-11
    Scenario: An owner that its reservation's node cannot take goes elsewhere
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web" on "small"
      When pod "a" labelled "app=web" asks for 9 cpu
      Then pod "a" is bound to "roomy" without a reservation

    @id:RSV-CHOICE-12
    Scenario: A pod that requires a reservation does not go elsewhere
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web" on "small" with labels "tier=gold"
      And an available reservation "other" of 9 cpu for pods labelled "app=web" on "roomy"
      And an available reservation "theirs" of 9 cpu for pods labelled "app=db" on "roomy" with labels "tier=gold"
      When pod "a" labelled "app=web" requiring a reservation labelled "tier=gold" asks for 9 cpu
      Then pod "a" stays pending with "Insufficient cpu"
