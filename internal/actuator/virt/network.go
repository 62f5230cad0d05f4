package virt

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"os"
)

// Network is one domain's cards. The first leads only in, from the host's
// loopback, and the second only to the other domains of its testbed.
type Network struct {
	// Server, if valid, leads to the guest's serverPort.
	Server     netip.AddrPort
	serverPort int
	member     int
	// hub starts the names of the sockets of a hub in the first domain, one for each of the others.
	hub     string
	members int
}

// Wire plans the networks of a testbed's domains, which must be started in order.
// The first guest's server listens on a port, which is 0 if it has none.
func Wire(domains, serverPort int) ([]Network, error) {
	networks, hub := make([]Network, domains), "harness-"+rand.Text()
	for i := range networks {
		networks[i] = Network{member: i, hub: hub, members: domains}
	}
	if serverPort == 0 {
		return networks, nil
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	networks[0].Server = listener.Addr().(*net.TCPAddr).AddrPort()
	networks[0].serverPort = serverPort
	return networks, listener.Close()
}

// link is a Unix socket, because QEMU leaves Nagle's delay on a TCP one that it accepts, and UDP drops packets under a CPU quota.
func (n Network) link(id string, member int) string {
	return fmt.Sprintf("stream,id=%s,server=%t,addr.type=unix,addr.abstract=on,addr.path=%s-%d", id, n.member == 0, n.hub, member)
}

// Linked says whether every other domain has reached the first. QEMU starts all the same if it may not.
func (n Network) Linked() bool {
	sockets, _ := os.ReadFile("/proc/net/unix")
	// Each link has a listener, and the end that this accepted.
	return bytes.Count(sockets, []byte("@"+n.hub+"-")) >= 2*(n.members-1)
}

// Address is what the guest should give its second card, in a /24.
func (n Network) Address() netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 3, byte(1 + n.member)}) }

// args are QEMU's own, because libvirt can describe neither a restricted user network nor a hub.
func (n Network) args() []string {
	outer := "user,id=harness0,restrict=on,ipv6=off"
	if n.Server.IsValid() {
		outer += fmt.Sprintf(",hostfwd=tcp:%v-10.0.2.15:%d", n.Server, n.serverPort)
	}
	// The slots are far above those that libvirt hands out.
	card := func(number int) string {
		return fmt.Sprintf("virtio-net-pci,netdev=harness%d,addr=%#x,mac=52:54:00:68:%02x:%02x,romfile=", number, 0x18+number, number, n.member)
	}
	args := []string{"-netdev", outer, "-device", card(0)}
	switch {
	case n.members == 1:
		return args
	case n.member > 0:
		args = append(args, "-netdev", n.link("harness1", n.member))
	default:
		args = append(args, "-netdev", "hubport,id=harness1,hubid=0")
		for i := 1; i < n.members; i++ {
			args = append(args, "-netdev", n.link(fmt.Sprint("link", i), i), "-netdev", fmt.Sprintf("hubport,id=port%[1]d,hubid=0,netdev=link%[1]d", i))
		}
	}
	return append(args, "-device", card(1))
}
