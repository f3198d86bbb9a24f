@schedspec @needs:koordinator
Feature: Where one of Koordinator's scores starts to outweigh another
  Each pair of rows lies on either side of a tie.
  Source: the Reservation plugin's scoring, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/scoring.go

  @id:RSV-CHOICE-26
  Scenario Outline: One point of mean use decides between two reservations
    Given a node "worker" with 200 cpu
    And an available reservation "one" of <cpu> cpu for pods labelled "app=web"
    And an available reservation "two" of <size> for pods labelled "app=web"
    When pod "p" labelled "app=web" asks for 2 cpu and 3Gi memory
    Then pod "p" is bound using reservation "<winner>"

    Examples:
      | name           | size                 | cpu   | winner |
      | both-under     | 3 cpu and 7Gi memory | 3630m | one    |
      | both-over      | 3 cpu and 7Gi memory | 3710m | two    |
      | exact-under    | 2 cpu and 9Gi memory | 2980m | one    |
      | exact-over     | 2 cpu and 9Gi memory | 3040m | two    |
      | overflow-under | 3 cpu and 2Gi memory | 5880m | one    |
      | overflow-over  | 3 cpu and 2Gi memory | 6070m | two    |

  @id:RSV-CHOICE-27
  Scenario Outline: To a stranger, a reservation weighs what it holds, however much of that its owner takes
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with 100 cpu and 100Gi memory
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And an available reusable reservation "pool" of <size> for pods labelled "app=web" on "two"
    And pod "owner" labelled "app=web" runs with <used>
    When pod "p" asks for nothing
    Then pod "p" is bound to "<winner>"

    Examples:
      | name            | size                   | used                   | load | winner |
      | part-under      | 40 cpu and 60Gi memory | 10 cpu and 35Gi memory | 49   | one    |
      | part-over       | 40 cpu and 60Gi memory | 10 cpu and 35Gi memory | 51   | two    |
      | beyond-under    | 40 cpu and 60Gi memory | 50 cpu and 70Gi memory | 49   | one    |
      | beyond-over     | 40 cpu and 60Gi memory | 50 cpu and 70Gi memory | 51   | two    |
      | no-memory-under | 40 cpu                 | 10 cpu and 20Gi memory | 29   | one    |
      | no-memory-over  | 40 cpu                 | 10 cpu and 20Gi memory | 31   | two    |
      | no-cpu-under    | 60Gi memory            | 20 cpu and 10Gi memory | 39   | one    |
      | no-cpu-over     | 60Gi memory            | 20 cpu and 10Gi memory | 41   | two    |

  # The chart's profile scores a node's load with further plugins, so the rows that "one" wins leave a margin.
  @id:DEV-CHOICE-8
  Scenario Outline: DeviceShare is worth 100 points, shared out by what a node's cards would have left
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with 100 cpu and 100Gi memory
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And node "one" has 2 <type> cards
    And node "two" has 2 <type> cards
    And pod "other" runs on "two" with <used> koordinator.sh/<type>
    When pod "p" asks for <asked> koordinator.sh/<type>
    Then pod "p" is bound to "<winner>"

    Examples:
      | name        | type | used | asked | load | winner |
      | gpu-under   | gpu  | 70   | 20    | 11   | one    |
      | gpu-over    | gpu  | 70   | 20    | 38   | two    |
      | small-under | gpu  | 33   | 90    | 7    | one    |
      | small-over  | gpu  | 33   | 90    | 24   | two    |
      | rdma-under  | rdma | 90   | 50    | 19   | one    |
      | rdma-over   | rdma | 90   | 50    | 61   | two    |

  @id:DEV-CHOICE-9
  Scenario Outline: A node's scores for each type of device add up
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with 100 cpu and 100Gi memory
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And node "one" has 1 gpu card
    And node "one" gains 1 rdma card
    And node "two" has 1 gpu card
    And node "two" gains 1 rdma card
    And pod "other" runs on "two" with <gpu> koordinator.sh/gpu and <rdma> koordinator.sh/rdma
    When pod "p" asks for 10 koordinator.sh/gpu and 30 koordinator.sh/rdma
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | gpu | rdma | load | winner |
      | both-under | 20  | 60   | 15   | one    |
      | both-over  | 20  | 60   | 50   | two    |

  @id:DEV-CHOICE-10
  Scenario Outline: Between reservations, room on the cards is weighed against a tight fit
    Given a node "worker" with 200 cpu
    And node "worker" has 2 gpu cards
    And an available Restricted reservation "one" of <cpu> cpu and <first> koordinator.sh/gpu for pods labelled "app=web"
    And an available Restricted reservation "two" of 2 cpu and <second> koordinator.sh/gpu for pods labelled "app=web"
    When pod "p" labelled "app=web" asks for 2 cpu and 20 koordinator.sh/gpu
    Then pod "p" is bound using reservation "<winner>"

    Examples:
      | name       | first | second | cpu   | winner |
      | near-under | 100   | 80     | 3400m | one    |
      | near-over  | 100   | 80     | 3600m | two    |
      | far-under  | 90    | 60     | 5550m | one    |
      | far-over   | 90    | 60     | 5900m | two    |

  @id:RSV-PREALLOC-16
  Scenario: A pre-allocating reservation goes to the node whose pod fills it best
    Given a node "roomy" with 64 cpu
    And a node "small"
    And pod "loose" labelled "app=web" runs on "roomy" with 2 cpu
    And pod "snug" labelled "app=web" runs on "small" with 3 cpu
    When a pre-allocating Restricted reusable reservation "slot" of 4 cpu for pods labelled "app=web" is added
    Then reservation "slot" becomes Available on "small"

  @id:RSV-PREALLOC-20
  Scenario Outline: A pod draws a pre-allocating reservation to its node only if it fills a hundredth of it
    Given a node "roomy" with 64 cpu
    And a node "small"
    And pod "a" labelled "app=web" runs on "small" with <cpu> cpu
    When a pre-allocating Restricted reusable reservation "slot" of 6 cpu for pods labelled "app=web" is added
    Then reservation "slot" becomes Available on "<node>"

    Examples:
      | cpu | node  |
      | 30m | roomy |
      | 90m | small |
