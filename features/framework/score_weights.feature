@schedspec
Feature: Where one score starts to outweigh another
  Each pair of rows lies on either side of a tie. On node "one", a unit of load costs one point.
  Source: Scheduling plugins https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins

  @id:FW-SCORE-44
  Scenario Outline: The load is the mean of the percentages left, over the resources that a node has
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with <size>
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And pod "other" runs on "two" with <used>
    When pod "p" asks for nothing
    Then pod "p" is bound to "<winner>"

    Examples:
      | name                  | size                  | used                     | load | winner |
      | both-under            | 7 cpu and 9Gi memory  | 2 cpu and 5Gi memory     | 42   | one    |
      | both-over             | 7 cpu and 9Gi memory  | 2 cpu and 5Gi memory     | 44   | two    |
      | no-memory-under       | 10 cpu and 0 memory   | 4 cpu                    | 39   | one    |
      | no-memory-over        | 10 cpu and 0 memory   | 4 cpu                    | 41   | two    |
      | no-cpu-under          | 0 cpu and 10Gi memory | 3Gi memory               | 30   | one    |
      | no-cpu-over           | 0 cpu and 10Gi memory | 3Gi memory               | 32   | two    |
      | cpu-full-under        | 1 cpu and 10Gi memory | 1 cpu and 2Gi memory     | 59   | one    |
      | cpu-full-over         | 1 cpu and 10Gi memory | 1 cpu and 2Gi memory     | 61   | two    |
      | cpu-full-odd-under    | 1 cpu and 10Gi memory | 1 cpu and 2150Mi memory  | 60   | one    |
      | cpu-full-odd-over     | 1 cpu and 10Gi memory | 1 cpu and 2150Mi memory  | 62   | two    |
      | memory-full-under     | 10 cpu and 1Gi memory | 2 cpu and 1Gi memory     | 59   | one    |
      | memory-full-over      | 10 cpu and 1Gi memory | 2 cpu and 1Gi memory     | 61   | two    |
      | memory-full-odd-under | 10 cpu and 1Gi memory | 2100m cpu and 1Gi memory | 59   | one    |
      | memory-full-odd-over  | 10 cpu and 1Gi memory | 2100m cpu and 1Gi memory | 61   | two    |

  @id:FW-SCORE-45 @since:1.36
  Scenario Outline: Balance is worth half of what the pod does to even out a node
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with 10 cpu and 10Gi memory
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And pod "other" runs on "two" with <used>
    When pod "p" asks for <request>
    Then pod "p" is bound to "<winner>"

    Examples:
      | name               | used                 | request              | load | winner |
      | evens-cpu-under    | 1 cpu and 7Gi memory | 5 cpu                | 48   | one    |
      | evens-cpu-over     | 1 cpu and 7Gi memory | 5 cpu                | 50   | two    |
      | evens-memory-under | 6 cpu and 1Gi memory | 4Gi memory           | 41   | one    |
      | evens-memory-over  | 6 cpu and 1Gi memory | 4Gi memory           | 43   | two    |
      | skews-under        | 3 cpu and 1Gi memory | 6 cpu and 1Gi memory | 61   | one    |
      | skews-over         | 3 cpu and 1Gi memory | 6 cpu and 1Gi memory | 63   | two    |
      | crosses-under      | 2 cpu and 4Gi memory | 7 cpu and 2Gi memory | 70   | one    |
      | crosses-over       | 2 cpu and 4Gi memory | 7 cpu and 2Gi memory | 72   | two    |

  @id:FW-SCORE-46
  Scenario Outline: Preferred node affinity is worth 200 points, shared out by weight
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    When pod "p" asks for nothing:
      """
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: <east>, preference: {matchExpressions: [{key: zone, operator: In, values: [east]}]}}
            - {weight: <west>, preference: {matchExpressions: [{key: zone, operator: In, values: [west]}]}}
      """
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | east | west | load | winner |
      | near-under | 10   | 9    | 19   | one    |
      | near-over  | 10   | 9    | 21   | two    |
      | far-under  | 7    | 4    | 85   | one    |
      | far-over   | 7    | 4    | 87   | two    |

  @id:FW-SCORE-47
  Scenario Outline: PreferNoSchedule taints cost 300 points, shared out by their number
    Given a node "one" with 100 cpu and 100Gi memory tainted "a:PreferNoSchedule, b:PreferNoSchedule, c:PreferNoSchedule"
    And a node "two" with 100 cpu and 100Gi memory tainted "a:PreferNoSchedule, b:PreferNoSchedule, c:PreferNoSchedule"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And node "two" becomes tainted "<taints>"
    When pod "p" asks for nothing
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | taints             | load | winner |
      | four-under | d:PreferNoSchedule | 74   | one    |
      | four-over  | d:PreferNoSchedule | 76   | two    |

  @id:FW-SCORE-48
  Scenario Outline: Pod affinity is worth 200 points, shared out between the worst node and the best
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And a node "last" labelled "zone=north"
    And pod "db" labelled "app=db" runs on "one" with nothing
    And pod "cache" labelled "app=cache" runs on "two" with nothing
    And pod "batch" labelled "app=batch" runs on "last" with nothing
    When pod "p" asks for nothing:
      """
      spec:
        affinity:
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: <db>, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
            - {weight: <cache>, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: cache}}}}
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: <batch>, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: batch}}}}
      """
    Then pod "p" is bound to "<winner>"

    Examples:
      | name        | db | cache | batch | load | winner |
      | light-under | 5  | 3     | 2     | 57   | one    |
      | light-over  | 5  | 3     | 2     | 59   | two    |
      | heavy-under | 90 | 40    | 70    | 63   | one    |
      | heavy-over  | 90 | 40    | 70    | 65   | two    |

  @id:FW-SCORE-49
  Scenario Outline: A running pod's required affinity counts as a weight of one
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And a node "last" labelled "zone=north"
    And pod "db" labelled "app=db" runs on "one" with nothing
    And pod "cache" labelled "app=db" runs on "two" with nothing
    And pod "first" labelled "app=ring" runs on "one" with nothing:
      """
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: ring}}}
      """
    When pod "p" labelled "app=ring" asks for nothing:
      """
      spec:
        affinity:
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: <weight>, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
      """
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | weight | load | winner |
      | four-under | 4      | 39   | one    |
      | four-over  | 4      | 41   | two    |

  @id:FW-SCORE-50
  Scenario Outline: Soft spread weighs a domain's pods by the number of domains, and eases with maxSkew
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And pod "a" labelled "app=web" runs on "one" with nothing
    And pod "b" labelled "app=web" runs on "one" with nothing
    And pod "c" labelled "app=web" runs on "two" with nothing
    And pod "d" labelled "app=web" runs on "two" with nothing
    And pod "e" labelled "app=web" runs on "two" with nothing
    When pod "p" labelled "app=web" asks for nothing:
      """
      spec:
        topologySpreadConstraints:
        - maxSkew: <skew>
          topologyKey: zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
      """
    Then pod "p" is bound to "<winner>"

    Examples:
      | name         | skew | load | winner |
      | strict-under | 1    | 49   | one    |
      | strict-over  | 1    | 51   | two    |
      | lax-under    | 4    | 29   | one    |
      | lax-over     | 4    | 31   | two    |

  @id:FW-SCORE-51
  Scenario Outline: Soft spread constraints add up before they are rounded
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And pod "a" labelled "app=web" runs on "one" with nothing
    And pod "b" labelled "app=web" runs on "two" with nothing
    And pod "c" labelled "app=web" runs on "two" with nothing
    When pod "p" labelled "app=web" asks for nothing:
      """
      spec:
        topologySpreadConstraints:
        - maxSkew: <skew>
          topologyKey: zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
        - maxSkew: 2
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
      """
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | skew | load | winner |
      | both-under | 3    | 67   | one    |
      | both-over  | 3    | 69   | two    |

  @id:FW-SCORE-56
  Scenario: With a lax maxSkew over three domains, two more pods weigh less than half a node's load
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And a node "last" with 1 cpu and 1Gi memory labelled "zone=north"
    And pod "tenant" runs on "one" with 53 cpu and 53Gi memory
    And pod "a" labelled "app=web" runs on "two" with nothing
    And pod "b" labelled "app=web" runs on "two" with nothing
    And pod "c" labelled "app=web" runs on "last" with nothing
    And pod "d" labelled "app=web" runs on "last" with nothing
    When pod "p" labelled "app=web" asks for nothing:
      """
      spec:
        topologySpreadConstraints:
        - {maxSkew: 11, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
      """
    Then pod "p" is bound to "two"

  @id:FW-SCORE-52 @needs:dra @since:1.35
  Scenario Outline: A first alternative is worth an eighth of 200 points more than a second
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with 100 cpu and 100Gi memory
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And a device class "big" for driver "big.example.com"
    And a device class "small" for driver "small.example.com"
    And node "one" has 1 device from driver "big.example.com"
    And node "two" has 1 device from driver "small.example.com"
    And these objects:
      """
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c}
      spec:
        devices:
          requests:
          - name: gpu
            firstAvailable: [{name: big, deviceClassName: big}, {name: small, deviceClassName: small}]
      """
    When pod "p" asks for claim "c"
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | load | winner |
      | load-under | 25   | one    |
      | load-over  | 27   | two    |

  @id:FW-SCORE-53
  Scenario Outline: An image is worth 100 points at most
    Given a node "one" with 100 cpu and 100Gi memory labelled "zone=east"
    And a node "two" with 100 cpu and 100Gi memory labelled "zone=west"
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And node "one" is patched:
      """
      status: {images: [{names: ["example.com/vast:1"], sizeBytes: 1000000000000}]}
      """
    When pod "p" asks for nothing:
      """
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 3, preference: {matchExpressions: [{key: zone, operator: In, values: [east]}]}}
            - {weight: 4, preference: {matchExpressions: [{key: zone, operator: In, values: [west]}]}}
        containers: [{name: main, image: "example.com/vast:1"}]
      """
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | load | winner |
      | load-under | 49   | one    |
      | load-over  | 51   | two    |

  @id:FW-SCORE-54 @needs:dra @since:1.35
  Scenario Outline: The alternatives of all a pod's claims add up
    Given a node "one" with 100 cpu and 100Gi memory
    And a node "two" with 100 cpu and 100Gi memory
    And pod "tenant" runs on "one" with <load> cpu and <load>Gi memory
    And a device class "big" for driver "big.example.com"
    And a device class "small" for driver "small.example.com"
    And a device class "link" for driver "link.example.com"
    And node "one" has 1 device from driver "big.example.com"
    And node "two" has 1 device from driver "small.example.com"
    And all nodes share 1 device from driver "link.example.com"
    And these objects:
      """
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c}
      spec:
        devices:
          requests:
          - name: gpu
            firstAvailable: [{name: big, deviceClassName: big}, {name: small, deviceClassName: small}]
      """
    And these objects:
      """
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: d}
      spec:
        devices:
          requests:
          - name: gpu
            firstAvailable: [{name: link, deviceClassName: link}, {name: small, deviceClassName: small}]
      """
    When pod "p" asks for claim "c" and claim "d"
    Then pod "p" is bound to "<winner>"

    Examples:
      | name       | load | winner |
      | load-under | 13   | one    |
      | load-over  | 15   | two    |
