import ipaddress
from ipaddress import ip_address, ip_network

for text in [
    "10.1.2.3", "8.8.8.8", "127.0.0.1", "169.254.0.9", "100.64.0.1", "224.0.0.1", "203.0.113.5", "0.0.0.0", "250.0.0.1",
    "::1", "2001:DB8:0:0:1:0:0:1", "fe80::1", "2606:4700::", "1:0:2:3:4:5:6:7", "::", 3232235777, "1.2.3", "1.2.3.256", "01.2.3.4", "1::2::3",
]:
    try:
        address = ip_address(text)
    except ValueError as error:
        print(error)
        continue
    kinds = "private global loopback link_local multicast reserved unspecified".split()
    print(repr(address), address.version, int(address), address.exploded, [kind for kind in kinds if getattr(address, f"is_{kind}")])
print(ip_address("::ffff:10.0.0.1").ipv4_mapped, ip_address("1.2.3.4").reverse_pointer, ip_address("1.2.3.255") + 1)

net = ip_network("192.168.4.0/22")
print(net.netmask, net.hostmask, net.broadcast_address, net.num_addresses, net[1], net[-2], net.with_netmask, net.is_private)
print(ip_address("192.168.7.9") in net, ip_address("::1") in net, list(net.subnets(new_prefix=23)), net.supernet())
print(list(ip_network("10.0.0.0/30").hosts()), list(ip_network("10.0.0.0/31").hosts()), list(ip_network("2001:db8::/126").hosts()))
print(ip_network("10.0.0.9/255.255.255.0", strict=False), net.overlaps(ip_network("192.168.0.0/16")), net.subnet_of(net))
print(list(net.address_exclude(ip_network("192.168.5.0/24"))), len({net, ip_network("192.168.4.0/22")}))
nets = [ip_network(text) for text in ["10.0.1.0/24", "10.0.0.0/24", "10.0.0.0/16", "10.2.0.0/24", "10.2.1.0/24", "10.2.2.1"]]
print(sorted(nets), list(ipaddress.collapse_addresses(nets)))
print(list(ipaddress.summarize_address_range(ip_address("10.0.0.3"), ip_address("10.0.0.17"))))
for attempt in [
    lambda: ip_network("10.0.0.1/24"), lambda: ip_network("10.0.0.0/33"), lambda: ipaddress.IPv4Address("1.2.3.999"),
    lambda: ip_address("1.1.1.1") < ip_address("::1"), lambda: net[5000],
]:
    try:
        attempt()
    except (ValueError, TypeError, IndexError) as error:
        print(type(error).__name__, error)

import keyword
import posixpath

print(posixpath.normpath("/a/./b/../c"), posixpath.join("a", "/b"), keyword.kwlist, keyword.iskeyword("class"), keyword.issoftkeyword("if"))
