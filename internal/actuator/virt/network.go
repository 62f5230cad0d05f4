package virt

import (
	"fmt"
	"net"
	"net/netip"
)

// ServerPort is where a guest's database listens.
const ServerPort = 3306

// Network is one domain's cards. The first leads only in, from the host's
// loopback, and the second only to the other domains of its testbed.
type Network struct {
	// Server, if valid, leads to the guest's ServerPort.
	Server netip.AddrPort
	member int
	// links are the ends of a hub in the first domain, one for each of the others.
	links []netip.AddrPort
}

// Wire plans the networks of a testbed's domains, which must be started in order.
func Wire(domains int, withServer bool) ([]Network, error) {
	free := make([]netip.AddrPort, domains)
	for i := range free {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		free[i] = listener.Addr().(*net.TCPAddr).AddrPort()
	}
	networks := make([]Network, domains)
	for i := range networks {
		networks[i] = Network{member: i, links: free[1:]}
	}
	if withServer {
		networks[0].Server = free[0]
	}
	return networks, nil
}

// Address is what the guest should give its second card, in a /24.
func (n Network) Address() netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 3, byte(1 + n.member)}) }

// args are QEMU's own, because libvirt can describe neither a restricted user network nor a hub.
func (n Network) args() []string {
	outer := "user,id=harness0,restrict=on,ipv6=off"
	if n.Server.IsValid() {
		outer += fmt.Sprintf(",hostfwd=tcp:%v-10.0.2.15:%d", n.Server, ServerPort)
	}
	// The slots are far above those that libvirt hands out.
	card := func(number int) string {
		return fmt.Sprintf("virtio-net-pci,netdev=harness%d,addr=%#x,mac=52:54:00:68:%02x:%02x,romfile=", number, 0x18+number, number, n.member)
	}
	args := []string{"-netdev", outer, "-device", card(0)}
	switch {
	case len(n.links) == 0:
		return args
	case n.member > 0:
		args = append(args, "-netdev", fmt.Sprint("socket,id=harness1,connect=", n.links[n.member-1]))
	default:
		args = append(args, "-netdev", "hubport,id=harness1,hubid=0")
		for i, link := range n.links {
			args = append(args, "-netdev", fmt.Sprintf("socket,id=link%d,listen=%v", i, link), "-netdev", fmt.Sprintf("hubport,id=port%[1]d,hubid=0,netdev=link%[1]d", i))
		}
	}
	return append(args, "-device", card(1))
}
