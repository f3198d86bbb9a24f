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
        | 1_000 |

    @id:RSV-CHOICE-7
    Scenario: An order does not help a reservation that the pod does not fit
      Given an available Restricted reservation "first" of 1 cpu for pods labelled "app=web" with order 1
      And an available Restricted reservation "second" of 4 cpu for pods labelled "app=web" with order 2
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "second"

    @id:RSV-CHOICE-28
    Scenario Outline: A cap on owners counts in the mean as one resource that is never used
      Given an available Restricted reservation "capped" of 2 cpu and 5 pods for pods labelled "app=web"
      And an available Restricted reservation "plain" of <cpu> cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound using reservation "<winner>"

      Examples:
        | cpu | winner |
        | 3   | plain  |
        | 5   | capped |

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

    @id:RSV-CHOICE-13
    Scenario: A pod that names a full reservation is told of those on other nodes
      Given an available Restricted reservation "slot" of 1 cpu for pods labelled "app=web" on "small"
      And an available Restricted reservation "other" of 4 cpu for pods labelled "app=web" on "roomy"
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 2 cpu
      Then pod "a" stays pending with "1 Reservation(s) didn't match the requested reservation name"
      And pod "a" stays pending with "2 Reservation(s) matched owner total"

    @id:RSV-CHOICE-14
    Scenario: A stranger's choice of node counts an owner and its reservation once
      Given a node "busy" with 8 cpu labelled "size=small"
      And node "small" becomes labelled "size=small"
      And an available reusable reservation "pool" of 4 cpu and 32Gi memory for pods labelled "app=web" on "small"
      And pod "owner" labelled "app=web" runs with 4 cpu and 32Gi memory
      And pod "other" runs on "busy" with 5 cpu and 40Gi memory
      When pod "stranger" selecting nodes "size=small" asks for 1 cpu and 8Gi memory
      Then pod "stranger" is bound to "small"

    @id:RSV-CHOICE-18
    Scenario: A stranger's choice of node counts the cpu that a reservation has left
      Given a node "held" with 8 cpu labelled "pair=yes"
      And a node "other" with 8 cpu labelled "pair=yes"
      And an available reusable reservation "pool" of 5 cpu and 40Gi memory for pods labelled "app=web" on "held"
      And pod "owner" labelled "app=web" runs with 2 cpu and 16Gi memory
      And pod "tenant" runs on "other" with 4500m cpu and 40Gi memory
      When pod "stranger" selecting nodes "pair=yes" asks for nothing
      Then pod "stranger" is bound to "other"

    @id:RSV-CHOICE-19
    Scenario: A stranger's choice of node counts the memory that a reservation has left
      Given a node "held" with 8 cpu labelled "pair=yes"
      And a node "other" with 8 cpu labelled "pair=yes"
      And an available reusable reservation "pool" of 5 cpu and 40Gi memory for pods labelled "app=web" on "held"
      And pod "owner" labelled "app=web" runs with 2 cpu and 16Gi memory
      And pod "tenant" runs on "other" with 5 cpu and 36Gi memory
      When pod "stranger" selecting nodes "pair=yes" asks for nothing
      Then pod "stranger" is bound to "other"

    @id:RSV-CHOICE-20
    Scenario: A stranger's choice of node counts no more than a partly used reservation holds
      Given a node "held" with 8 cpu labelled "pair=yes"
      And a node "other" with 8 cpu labelled "pair=yes"
      And an available reusable reservation "pool" of 5 cpu and 40Gi memory for pods labelled "app=web" on "held"
      And pod "owner" labelled "app=web" runs with 2 cpu and 16Gi memory
      And pod "tenant" runs on "other" with 5500m cpu and 40Gi memory
      When pod "stranger" selecting nodes "pair=yes" asks for nothing
      Then pod "stranger" is bound to "held"

    @id:RSV-CHOICE-21
    Scenario: A deleted reservation is no longer among those that a pod is told of
      Given an available Restricted reservation "slot" of 1 cpu for pods labelled "app=web" on "small"
      And an available Restricted reservation "other" of 4 cpu for pods labelled "app=web" on "roomy"
      And an available Restricted reservation "gone" of 4 cpu for pods labelled "app=web" on "roomy"
      And reservation "gone" is deleted
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 2 cpu
      Then pod "a" stays pending with "2 Reservation(s) matched owner total"

    @id:RSV-CHOICE-22
    Scenario: A selector follows a label that a node gains later
      Given an available reservation "near" of 4 cpu for pods labelled "app=web" on "small"
      And an available reservation "far" of 2 cpu for pods labelled "app=web" on "roomy"
      And node "small" becomes labelled "rack=a"
      When pod "a" labelled "app=web" requiring a reservation labelled "rack=a" asks for 2 cpu
      Then pod "a" is bound using reservation "near"

    @id:RSV-CHOICE-23
    Scenario: Any order beats none, on another node too
      Given an available reservation "snug" of 2 cpu for pods labelled "app=web" on "roomy"
      And an available reservation "ordered" of 8 cpu for pods labelled "app=web" on "small" with order 9000000000000000000
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound to "small" using reservation "ordered"

    @id:RSV-CHOICE-24
    Scenario: A lower order beats the other scores, even on a node that the pod dislikes
      Given node "small" becomes tainted "old:PreferNoSchedule"
      And an available reservation "second" of 2 cpu for pods labelled "app=web" on "roomy" with order 101
      And an available reservation "first" of 8 cpu for pods labelled "app=web" on "small" with order 100
      When pod "a" labelled "app=web" asks for 2 cpu
      Then pod "a" is bound to "small" using reservation "first"

    @id:RSV-CHOICE-25
    Scenario: A pod that names a reservation is told the bytes that keep it out
      Given an available reusable Restricted reservation "slot" of 4 cpu and 3Gi memory for pods labelled "app=web" on "small"
      And pod "first" labelled "app=web" runs with 1 cpu and 2Gi memory
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 1 cpu and 1536Mi memory
      Then pod "a" stays pending with "Insufficient memory, requested: 1610612736, used: 2147483648, capacity: 3221225472"

    @id:RSV-CHOICE-29
    Scenario Outline: A reservation that the pod would overflow leaves the choice of node to the load
      Given an available reservation "slot" of 1 cpu for pods labelled "app=web" on "<host>"
      When pod "a" labelled "app=web" asks for 6 cpu
      Then pod "a" is bound to "roomy"

      Examples:
        | host  |
        | small |
        | roomy |

    @id:RSV-CHOICE-30
    Scenario: A pod is told of a reservation that came after an earlier replica was refused
      Given an available Restricted reservation "first" of 1 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" requiring a reservation asks for 2 cpu
      Then pod "a" stays pending with "1 Reservation(s) matched owner total"
      When an available Restricted reservation "second" of 1 cpu for pods labelled "app=web" is added
      And pod "b" labelled "app=web" requiring a reservation asks for 2 cpu
      Then pod "b" stays pending with "2 Reservation(s) matched owner total"

  Rule: Among many nodes

    Background:
      Given a node "n1"
      And a node "n2"
      And a node "n3"
      And a node "n4"
      And a node "n5"
      And a node "n6"
      And a node "n7"
      And a node "n8"
      And a node "n9"
      And a node "roomy" with 64 cpu
      And an available reusable Restricted reservation "web" of 8 cpu for pods labelled "app=web" on "n3"
      And an available reusable Restricted reservation "db" of 8 cpu for pods labelled "app=db" on "n7"

    @id:RSV-CHOICE-15
    Scenario: Pods that differ only in their labels each go to their own reservation
      When pod "web" labelled "app=web" asks for 4 cpu
      And pod "db" labelled "app=db" asks for 4 cpu
      And pod "stranger" asks for 4 cpu
      And pod "web-2" labelled "app=web" asks for 4 cpu
      And pod "web-3" labelled "app=web" asks for 4 cpu
      Then pod "web" is bound to "n3" using reservation "web"
      And pod "db" is bound to "n7" using reservation "db"
      And pod "stranger" is bound to "roomy"
      And pod "web-2" is bound to "n3" using reservation "web"
      And pod "web-3" is bound to "roomy" without a reservation

    @id:RSV-CHOICE-16
    Scenario: What kept one owner off a node does not keep another off it
      Given a node "east" with 100 cpu
      And a node "west" with 100 cpu
      And an available reusable Aligned reservation "east" of 50 cpu for pods labelled "app=east" on "east"
      And an available reusable Aligned reservation "west" of 50 cpu for pods labelled "app=west" on "west"
      When pod "a" labelled "app=east" asks for 70 cpu
      And pod "b" labelled "app=west" asks for 70 cpu
      Then pod "a" is bound to "east" using reservation "east"
      And pod "b" is bound to "west" using reservation "west"

    @id:RSV-CHOICE-17
    Scenario: A pod that owns reservations by different labels can reach each of them
      Given pod "a" labelled "app=web" runs with 8 cpu
      And an available reusable Restricted reservation "shop" of 8 cpu for pods labelled "team=shop" on "n5"
      When pod "b" labelled "app=web, team=shop" requiring a reservation asks for 8 cpu
      And pod "c" labelled "app=db, team=shop" requiring a reservation asks for 8 cpu
      Then pod "b" is bound using reservation "shop"
      And pod "c" is bound using reservation "db"

    @id:RSV-CHOICE-31
    Scenario: Among many reservations, pods that differ only in their selectors each find their own
      Given node "n1" becomes labelled "rack=a"
      And node "n9" becomes labelled "rack=b"
      And node "n5" becomes labelled "rack=c"
      And an available reusable Restricted reservation "r1" of 1 cpu for pods labelled "app=job" on "n1"
      And an available reusable Restricted reservation "r2" of 1 cpu for pods labelled "app=job" on "n2"
      And an available reusable Restricted reservation "r3" of 1 cpu for pods labelled "app=job" on "n4"
      And an available reusable Restricted reservation "r4" of 1 cpu for pods labelled "app=job" on "n5"
      And an available reusable Restricted reservation "r5" of 1 cpu for pods labelled "app=job" on "n6"
      And an available reusable Restricted reservation "r6" of 1 cpu for pods labelled "app=job" on "n8"
      And an available reusable Restricted reservation "r7" of 1 cpu for pods labelled "app=job" on "n9"
      And an available reusable Restricted reservation "r8" of 1 cpu for pods labelled "app=job" on "roomy"
      And an available reusable Restricted reservation "r9" of 1Gi memory for pods labelled "app=job" on "n3"
      When pod "a" labelled "app=job" requiring a reservation labelled "rack=a" asks for 1 cpu
      And pod "b" labelled "app=job" requiring a reservation labelled "rack=b" asks for 1 cpu
      And pod "c" labelled "app=job" requiring a reservation labelled "rack=c" asks for 1 cpu
      Then pod "a" is bound to "n1" using reservation "r1"
      And pod "b" is bound to "n9" using reservation "r7"
      And pod "c" is bound to "n5" using reservation "r4"

    @id:RSV-PREALLOC-17
    Scenario: Pre-allocating reservations that differ only in their owners each go to their own pod
      Given pod "a" labelled "app=a" runs on "n1" with 6 cpu
      And pod "b" labelled "app=b" runs on "n9" with 6 cpu
      When an available pre-allocating Restricted reusable reservation "for-a" of 8 cpu for pods labelled "app=a" is added
      And an available pre-allocating Restricted reusable reservation "for-b" of 8 cpu for pods labelled "app=b" is added
      Then reservation "for-a" is used by "a"
      And reservation "for-b" is used by "b"

    @id:DEV-CHOICE-4
    Scenario: A card that has recovered is found again
      Given node "n5" has 1 gpu card
      And gpu card 0 of node "n5" becomes unhealthy
      When pod "early" asks for 1 nvidia.com/gpu
      Then pod "early" is rejected with "Insufficient gpu devices"
      When pod "early" is deleted
      And gpu card 0 of node "n5" becomes healthy
      And pod "late" asks for 1 nvidia.com/gpu
      Then pod "late" is bound to "n5"
