@schedspec
Feature: Scores that come from a node's load, images and taints
  Source: Scheduling plugins https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins

  Rule: The node with the larger share of cpu and memory left wins

    @id:FW-SCORE-7
    Scenario: With equal memory in use, cpu decides
      Given a node "one"
      And a node "two"
      And pod "a" runs on "one" with 3 cpu and 8Gi memory
      And pod "b" runs on "two" with 2 cpu and 8Gi memory
      When pod "p" asks for nothing
      Then pod "p" is bound to "two"

    @id:FW-SCORE-8
    Scenario: With equal cpu in use, memory decides
      Given a node "one"
      And a node "two"
      And pod "a" runs on "one" with 1 cpu and 24Gi memory
      And pod "b" runs on "two" with 1 cpu and 16Gi memory
      When pod "p" asks for nothing
      Then pod "p" is bound to "two"

    @id:FW-SCORE-9
    Scenario: It is the share that is left that counts, not the amount
      Given a node "large" with 32 cpu and 256Gi memory
      And a node "small" with 4 cpu and 32Gi memory
      And pod "a" runs on "large" with 12 cpu and 96Gi memory
      And pod "b" runs on "small" with 1 cpu and 8Gi memory
      When pod "p" asks for nothing
      Then pod "p" is bound to "small"

    @id:FW-SCORE-10
    Scenario: Cpu and memory weigh the same
      Given a node "computing"
      And a node "caching"
      And a node "mixed"
      And pod "a" runs on "computing" with 5 cpu and 8Gi memory
      And pod "b" runs on "caching" with 1 cpu and 40Gi memory
      And pod "c" runs on "mixed" with 2500m cpu and 20Gi memory
      When pod "p" asks for nothing
      Then pod "p" is bound to "mixed"

    @id:FW-SCORE-11
    Scenario: The pod's own cpu counts as in use
      Given a node "narrow" with 2 cpu
      And a node "wide" with 32 cpu
      And pod "a" runs on "wide" with 8 cpu and 16Gi memory
      When pod "p" asks for 2 cpu and 32Gi memory
      Then pod "p" is bound to "wide"

    @id:FW-SCORE-12
    Scenario: The pod's own memory counts as in use
      Given a node "narrow" with 16Gi memory
      And a node "wide" with 256Gi memory
      And pod "a" runs on "wide" with 2 cpu and 64Gi memory
      When pod "p" asks for 4 cpu and 16Gi memory
      Then pod "p" is bound to "wide"

    @id:FW-SCORE-13
    Scenario: Pods that ask for nothing still count as a small load
      Given a node "one" with 1 cpu and 2Gi memory
      And a node "two" with 1 cpu and 2Gi memory
      And pod "a" runs on "one" with nothing
      When pod "p" asks for nothing
      Then pod "p" is bound to "two"

  Rule: Evening out the use of cpu and memory outweighs a slightly lighter load

    @id:FW-SCORE-14
    Scenario: A pod that needs cpu goes where memory is the scarcer
      Given a node "computing"
      And a node "storing"
      And pod "a" runs on "computing" with 3 cpu and 2Gi memory
      And pod "b" runs on "storing" with 1 cpu and 24Gi memory
      When pod "p" asks for 2 cpu
      Then pod "p" is bound to "storing"

    @id:FW-SCORE-15
    Scenario: A pod that needs memory goes where cpu is the scarcer
      Given a node "caching"
      And a node "computing"
      And pod "a" runs on "caching" with 250m cpu and 24Gi memory
      And pod "b" runs on "computing" with 3 cpu and 8Gi memory
      When pod "p" asks for 16Gi memory
      Then pod "p" is bound to "computing"

    @id:FW-SCORE-16
    Scenario: A much lighter load outweighs balance
      Given a node "caching"
      And a node "idle"
      And pod "a" runs on "caching" with 2 cpu and 32Gi memory
      When pod "p" asks for 2 cpu
      Then pod "p" is bound to "idle"

    @id:FW-SCORE-38
    Scenario: A node that the pod would leave short of cpu loses to a slightly smaller, even one
      Given a node "deep" with 5 cpu and 1024Gi memory
      And a node "even"
      When pod "p" asks for 2 cpu and 16Gi memory
      Then pod "p" is bound to "even"

    @id:FW-SCORE-39
    Scenario: A node that the pod would leave short of memory loses to a slightly smaller, even one
      Given a node "broad" with 128 cpu and 40Gi memory
      And a node "even"
      When pod "p" asks for 2 cpu and 16Gi memory
      Then pod "p" is bound to "even"

    @id:FW-SCORE-40
    Scenario: A node with more of both wins, though the pod would use it unevenly
      Given a node "even"
      And a node "vast" with 10 cpu and 1024Gi memory
      When pod "p" asks for 2 cpu and 16Gi memory
      Then pod "p" is bound to "vast"

    @id:FW-SCORE-41
    Scenario: Where the loads are equal, a little more balance decides
      Given a node "one"
      And a node "two"
      And pod "a" runs on "one" with 4 cpu and 28Gi memory
      And pod "b" runs on "two" with 3500m cpu and 32Gi memory
      When pod "p" asks for 1 cpu and 4Gi memory
      Then pod "p" is bound to "two"

  Rule: A node that already holds the pod's images is preferred

    Background:
      Given a node "bare"

    @id:FW-SCORE-17
    Scenario: A large image outweighs a lighter load, and no tag means latest
      Given a node "stocked":
        """
        status: {images: [{names: ["example.com/model:latest"], sizeBytes: 100000000000}]}
        """
      And pod "a" runs on "stocked" with 6 cpu and 48Gi memory
      When pod "p" asks for nothing:
        """
        spec: {containers: [{name: main, image: "example.com/model"}]}
        """
      Then pod "p" is bound to "stocked"

    @id:FW-SCORE-18
    Scenario: A small image does not outweigh a lighter load
      Given a node "stocked":
        """
        status: {images: [{names: ["example.com/tool:1"], sizeBytes: 50000000}]}
        """
      And pod "a" runs on "stocked" with 500m cpu and 4Gi memory
      When pod "p" asks for nothing:
        """
        spec: {containers: [{name: main, image: "example.com/tool:1"}]}
        """
      Then pod "p" is bound to "bare"

    @id:FW-SCORE-19
    Scenario: Another tag of the image counts for nothing
      Given a node "stocked":
        """
        status: {images: [{names: ["example.com/trainer:1"], sizeBytes: 100000000000}]}
        """
      And pod "a" runs on "stocked" with 1 cpu
      When pod "p" asks for nothing:
        """
        spec: {containers: [{name: main, image: "example.com/trainer:2"}]}
        """
      Then pod "p" is bound to "bare"

    @id:FW-SCORE-20
    Scenario: An init container's image counts too
      Given a node "stocked":
        """
        status: {images: [{names: ["example.com/loader:1"], sizeBytes: 100000000000}]}
        """
      And pod "a" runs on "stocked" with 6 cpu and 48Gi memory
      When pod "p" asks for nothing:
        """
        spec: {initContainers: [{name: setup, image: "example.com/loader:1"}]}
        """
      Then pod "p" is bound to "stocked"

    @id:FW-SCORE-21
    Scenario: An image that the node has dropped counts for nothing
      Given a node "cleaned":
        """
        status: {images: [{names: ["example.com/old:1"], sizeBytes: 100000000000}]}
        """
      And pod "a" runs on "cleaned" with 1 cpu
      When node "cleaned" is patched:
        """
        status: {images: null}
        """
      And pod "p" asks for nothing:
        """
        spec: {containers: [{name: main, image: "example.com/old:1"}]}
        """
      Then pod "p" is bound to "bare"

    @id:FW-SCORE-22
    Scenario: Preferred node affinity outweighs an image of any size
      Given a node "stocked":
        """
        status: {images: [{names: ["example.com/huge:1"], sizeBytes: 1000000000000}]}
        """
      And a node "wanted" labelled "disk=ssd"
      And pod "a" runs on "wanted" with 4 cpu and 32Gi memory
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
          containers: [{name: main, image: "example.com/huge:1"}]
        """
      Then pod "p" is bound to "wanted"

    @id:FW-SCORE-42
    Scenario: One large image of a pod's two outweighs a somewhat lighter load
      Given a node "stocked":
        """
        status: {images: [{names: ["example.com/half:1"], sizeBytes: 100000000000}]}
        """
      And pod "a" runs on "stocked" with 7 cpu and 56Gi memory
      When pod "p" asks for nothing:
        """
        spec: {containers: [{name: one, image: pause}, {name: two, image: "example.com/half:1"}]}
        """
      Then pod "p" is bound to "stocked"

    @id:FW-SCORE-43
    Scenario: Of two nodes that hold the image, the less loaded wins
      Given a node "busy":
        """
        status: {images: [{names: ["example.com/both:1"], sizeBytes: 100000000000}]}
        """
      And a node "quiet":
        """
        status: {images: [{names: ["example.com/both:1"], sizeBytes: 100000000000}]}
        """
      And pod "a" runs on "busy" with 4 cpu
      And pod "b" runs on "quiet" with 2 cpu
      When pod "p" asks for nothing:
        """
        spec: {containers: [{name: main, image: "example.com/both:1"}]}
        """
      Then pod "p" is bound to "quiet"

    # An image's pull is divided by the number of all nodes, so other scenarios' nodes would blur it.
    @id:FW-SCORE-55 @exclusive
    Scenario: Of two equally large images, the one that more nodes hold pulls harder
      Given a node "rare":
        """
        status: {images: [{names: ["example.com/rare:1"], sizeBytes: 6000000000}]}
        """
      And a node "spare" cordoned:
        """
        status: {images: [{names: ["example.com/wide:1"], sizeBytes: 6000000000}]}
        """
      And a node "wide":
        """
        status: {images: [{names: ["example.com/wide:1"], sizeBytes: 6000000000}]}
        """
      When pod "p" asks for nothing:
        """
        spec: {containers: [{name: one, image: "example.com/rare:1"}, {name: two, image: "example.com/wide:1"}]}
        """
      Then pod "p" is bound to "wide"

  Rule: Each PreferNoSchedule taint that the pod does not tolerate counts against a node

    @id:FW-SCORE-23
    Scenario: The node with fewer such taints wins
      Given a node "worn" tainted "old:PreferNoSchedule, slow:PreferNoSchedule"
      And a node "worthy" tainted "old:PreferNoSchedule"
      And pod "a" runs on "worthy" with 4 cpu and 32Gi memory
      When pod "p" asks for nothing
      Then pod "p" is bound to "worthy"

    @id:FW-SCORE-24
    Scenario: A tolerated taint does not count
      Given a node "busy"
      And a node "idle" tainted "old:PreferNoSchedule"
      And pod "a" runs on "busy" with 1 cpu
      When pod "p" tolerating "old:PreferNoSchedule" asks for nothing
      Then pod "p" is bound to "idle"

    @id:FW-SCORE-25
    Scenario: A taint outweighs preferred node affinity
      Given a node "liked" labelled "disk=ssd" tainted "old:PreferNoSchedule"
      And a node "plain"
      And pod "a" runs on "plain" with 2 cpu
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 100, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
        """
      Then pod "p" is bound to "plain"
