import pytest

from schedspec.allocator.cel import check_expression, compile_selector
from schedspec.errors import InputError

DRIVER = "gpu.example.com"
DEVICE = {
    "name": "d0",
    "attributes": {
        "model": {"string": "a100"},
        "cores": {"int": 108},
        "ready": {"bool": True},
        "firmware": {"version": "1.2.3-rc.1+build5"},
        "address": {"string": "10.1.2.3"},
        "links": {"ints": [3, 1]},
        "topology.example.com/numa": {"int": 1},
    },
    "capacity": {"memory": {"value": "40Gi"}},
}


def spelt_out(expression):
    return expression.replace("ATTR", f'device.attributes["{DRIVER}"]').replace(
        "CAP", f'device.capacity["{DRIVER}"]'
    )


def verdict(expression, device=DEVICE):
    return compile_selector(spelt_out(expression)).evaluate(DRIVER, device)


TRUE = """
device.driver == "gpu.example.com" && !device.allowMultipleAllocations
ATTR.model == "a100" && ATTR["cores"] > 100 && ATTR.ready
ATTR.ready
device.attributes["topology.example.com"].numa == 1
device.attributes[device.driver].cores == 108.0
ATTR.ready != 1 && !(ATTR.ready == 1)
!has(device.attributes["other.example.com"].model) && size(device.capacity["other.example.com"]) == 0
!("other.example.com" in device.attributes) && size(device.attributes) == 2
has(device.attributes.other) && device.attributes[?"other"].hasValue() && device.attributes.?other.hasValue()
"model" in ATTR && !("numa" in ATTR) && size(ATTR) == 6
ATTR.exists(name, name == "cores") && ATTR.exists(name, value, name == "cores" && value == 108)
ATTR.?missing.orValue("none") == "none" && ATTR[?"model"] == optional.of("a100")
cel.bind(gpu, ATTR, gpu.model == "a100" && gpu.cores == 108)
cel.bind(d, device, d.attributes["gpu.example.com"].cores == 108 && !has(d.capacity["x"].y))
ATTR.missing == 1 || true
!(ATTR.missing == 1 && false)
1 < 2.5 && 2u >= 2 && "a" < "b"
CAP.memory == quantity("40960Mi") && CAP.memory != quantity("40G")
CAP.memory.compareTo(quantity("32Gi")) == 1 && CAP.memory.isLessThan(quantity("1Ti"))
CAP.memory.sub(quantity("39Gi")).add(1).asInteger() == 1073741825
quantity("1500m").asApproximateFloat() == 1.5 && !quantity("1500m").isInteger() && quantity("2k").isInteger()
sign(quantity("-1")) == -1 && sign(quantity("0")) == 0 && quantity("3").sub(1) == quantity("2")
isQuantity("1e3") && !isQuantity("1K") && !isQuantity(" 1")
quantity("1") in [quantity("1000m")]
ATTR.firmware == semver("1.2.3-rc.1") && ATTR.firmware.isLessThan(semver("1.2.3"))
ATTR.firmware.major() == 1 && ATTR.firmware.minor() == 2 && ATTR.firmware.patch() == 3
semver("1.0.0-2").isLessThan(semver("1.0.0-10")) && semver("1.0.0-10").isLessThan(semver("1.0.0-a"))
semver("1.10.0").isGreaterThan(semver("1.9.0")) && semver("1.0.0-a").compareTo(semver("1.0.0-a.1")) == -1
!isSemver("v1.2") && isSemver("v1.2", true) && semver("v01.02", true) == semver("1.2.0")
!isSemver("1.2-rc", true) && !isSemver("1.0.0-01") && !isSemver("1.0.0-a_b")
ATTR.firmware != "1.2.3" && !("1.2.3" == ATTR.firmware)
ATTR.model.upperAscii().lowerAscii().startsWith("a1") && ATTR.model.substring(1, 3) == "10"
"a,b".split(",").join("-").replace("-", "+") == "a+b" && " a ".trim().charAt(0) == "a"
ATTR.model.indexOf("0") == 2 && ATTR.model.lastIndexOf("0") == 3 && "abab".indexOf("a", 1) == 2
"abab".lastIndexOf("ab", 1) == 0 && strings.quote("a") == '"a"'
"%s has %d".format([ATTR.model, 2]) == "a100 has 2" && string(ATTR.cores) == "108"
ATTR.model.matches("^a[0-9]+$") && ATTR.model.find("[0-9]+") == "100" && "a".find("[0-9]") == ""
"1 22 3".findAll("[0-9]+") == ["1", "22", "3"] && "1 22 3".findAll("[0-9]+", 2) == ["1", "22"]
"baab".findAll("a*") == ["", "aa", ""] && "é".find(r"\\pL") == "é"
[1, 2, 3].sum() == 6 && [0.5, 1.0].sum() == 1.5 && [1u, 2u].sum() == 3u
[duration("1s"), duration("2s")].sum() == duration("3s")
[2, 1].min() == 1 && ["a", "b"].max() == "b" && [1, 2].isSorted() && ![2, 1].isSorted()
[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && ["a"].indexOf("b") == -1
[3, 1, 3].distinct().sort() == [1, 3] && [[1], [2]].flatten().reverse() == [2, 1] && lists.range(2) == [0, 1]
{"a": 1}.transformMap(k, v, v + 1) == {"a": 2} && ["a"].transformMapEntry(i, v, {v: i}) == {"a": 0}
sets.contains([1, 2], [2]) && sets.intersects([1], [1, 2]) && sets.equivalent([1, 1], [1])
ATTR.links.includes(3) && !ATTR.links.includes(2) && ATTR.model.includes("a100") && !ATTR.ready.includes(1)
ATTR.links.all(link, link > 0) && ATTR.links.sum() == 4
cidr("10.0.0.0/8").containsIP(ATTR.address) && !cidr("10.0.0.0/16").containsIP(ip(ATTR.address))
cidr("10.0.0.0/8").containsCIDR("10.1.0.0/16") && !cidr("10.0.0.0/16").containsCIDR(cidr("10.0.0.0/8"))
string(cidr("10.1.2.3/8").masked()) == "10.0.0.0/8" && cidr("10.1.2.3/8").ip() == ip("10.1.2.3")
cidr("::1/128").prefixLength() == 128 && !isCIDR("10.0.0.0") && !isCIDR("10.0.0.0/255.0.0.0")
ip("::1").family() == 6 && ip("::1").isLoopback() && ip("0.0.0.0").isUnspecified()
ip("10.0.0.1").isGlobalUnicast() && !ip("255.255.255.255").isGlobalUnicast()
ip("fe80::1").isLinkLocalUnicast() && ip("ff02::1").isLinkLocalMulticast() && ip("224.0.0.1").isLinkLocalMulticast()
!isIP("::ffff:1.2.3.4") && !isIP("fe80::1%eth0") && !isIP("01.2.3.4") && !ip.isCanonical("2001:DB8::1")
url("https://u@example.com:80/a b?k=1&k=2").getHost() == "example.com:80" && !isURL("example.com")
url("https://[::1]:80/").getHostname() == "::1" && url("https://a:80/").getPort() == "80"
url("https://a/b c").getEscapedPath() == "/b%20c" && url("/?k=1&k=2").getQuery() == {"k": ["1", "2"]}
!format.dns1123Label().validate(ATTR.model).hasValue() && format.dns1123Label().validate("A").hasValue()
!format.named("dns1123LabelPrefix").value().validate("a-").hasValue() && !format.named("nope").hasValue()
!format.date().validate("2026-01-31").hasValue() && format.date().validate("2026-02-31").hasValue()
!format.qualifiedName().validate("a.io/B_c").hasValue() && format.uuid().validate("1234").hasValue()
"""


@pytest.mark.parametrize("expression", TRUE.strip().splitlines())
def test_true_and_its_negation_false(expression):
    assert verdict(expression) is True
    assert verdict(f"!({expression})") is False


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("ATTR.missing == 1", "no such key: missing"),
        ('device.attributes["other.example.com"].model == "a"', "no such key: model"),
        ('CAP.missing.isLessThan(quantity("1"))', "no such key: missing"),
        ("ATTR.model", "could not be converted to bool"),
        ("ATTR.model > 1", "no such overload"),
        ('ATTR.firmware == "1.2.3"', "no such overload"),
        ('ATTR.model.isLessThan(semver("1.0.0"))', "no such overload"),
        ('ATTR.firmware.isLessThan(quantity("1"))', "no such overload"),
        ('quantity("1K") == quantity("1")', "not a quantity"),
        ('semver("1.2") == semver("1.2.0")', "not a semantic version"),
        ('quantity("0.5").asInteger() == 0', "cannot convert value to integer"),
        ('quantity("10E").asInteger() == 0', "cannot convert value to integer"),
        ("[1].filter(x, x > 1).min() == 0", "empty"),
        ("ATTR.cores / 0 == 1", "by zero"),
    ],
)
def test_run_time_errors(expression, error):
    assert error in verdict(expression)


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("device.driver ==", "compilation failed"),
        ("", "compilation failed"),
        ('device.name == "d0"', "compilation failed"),
        ("device.driver == 1", "compilation failed"),
        ('CAP.memory > quantity("1")', "compilation failed"),
        ('CAP.memory == "40Gi"', "compilation failed"),
        ('CAP.memory.isLessThan(semver("1.0.0"))', "compilation failed"),
        ('"ab".reverse() == "ba"', "compilation failed"),
        ("device.driver", "must evaluate to bool"),
        ('1 in [1, "a"]', "one type"),
        ('{"a": 1, "b": "c"}.size() == 2', "one type"),
        ('ATTR.model.matches("(")', "invalid matches argument"),
        ('ATTR.model.find("(?=a)") == ""', "invalid find argument"),
        ('duration("1 day") > duration("1s")', "invalid duration argument"),
        ("ATTR.links.all(link, link > 0)", "DRAListTypeAttributes"),
        ("ATTR.links.includes(1)", "DRAListTypeAttributes"),
        ("(" * 40 + "true" + ")" * 40, "compilation failed"),
        ("true" + " " * 10240, "Too long"),
    ],
    ids=lambda value: value[:40],
)
def test_refused_at_creation(expression, error):
    with pytest.raises(InputError, match=error):
        check_expression(spelt_out(expression))


def test_gates_decide_what_compiles():
    check_expression(spelt_out("ATTR.links.includes(1)"), {"DRAListTypeAttributes": True})
    check_expression("device.allowMultipleAllocations")
    with pytest.raises(InputError, match="DRAConsumableCapacity"):
        check_expression("device.allowMultipleAllocations", {"DRAConsumableCapacity": False})


@pytest.mark.parametrize(
    "expression",
    [
        "size(ATTR) == 1",
        "ATTR.all(name, name.startsWith('a'))",
        "!(('b' + 'b') in ATTR)",
        "!ATTR[?('b' + 'b')].hasValue()",
        "cel.bind(gpu, ATTR, size(gpu) == 1)",
        "size(cel.bind(gpu, ATTR, gpu)) == 1",
        "size(dyn(device).attributes[device.driver]) == 1",
        "size(device.attributes[?device.driver].value()) == 1",
        "device.attributes.all(domain, names, size(names) == 1)",
    ],
)
def test_a_verdict_is_not_reused_for_a_device_that_differs_in_what_is_read(expression):
    one = {"attributes": {"aa": {"int": 1}}}
    two = {"attributes": {"aa": {"int": 1}, "bb": {"int": 1}}}
    assert (verdict(expression, one), verdict(expression, two)) == (True, False)


def test_a_long_chain_of_alternatives():
    assert verdict(" || ".join(f"ATTR.cores == {cores}" for cores in range(109))) is True
