package virt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/digitalocean/go-libvirt"
)

// agentTimeout is for an agent that is up, but may be under a low CPU quota.
const agentTimeout = time.Minute

// ask sends one command of the QEMU guest agent's protocol.
func ask[Out, In any](d *Domain, command string, arguments In) (Out, error) {
	var reply struct{ Return Out }
	request, err := json.Marshal(struct {
		Execute   string `json:"execute"`
		Arguments In     `json:"arguments"`
	}{command, arguments})
	if err != nil {
		return reply.Return, err
	}
	var answer libvirt.OptString
	if err := d.call(func(rpc *libvirt.Libvirt) (err error) {
		answer, err = rpc.QEMUDomainAgentCommand(d.handle, string(request), int32(agentTimeout.Seconds()), 0)
		return err
	}); err != nil {
		return reply.Return, err
	}
	if len(answer) == 0 {
		return reply.Return, errors.New("the guest agent did not answer " + command)
	}
	err = json.Unmarshal([]byte(answer[0]), &reply)
	return reply.Return, err
}

// Ping is nil once the guest's agent answers.
func (d *Domain) Ping() error {
	_, err := ask[struct{}](d, "guest-ping", struct{}{})
	return err
}

// Process is a program in a guest.
type Process struct {
	domain *Domain
	PID    int `json:"pid"`
}

// Exit is how a program in a guest ended.
type Exit struct {
	Exited bool   `json:"exited"`
	Status int    `json:"exitcode"`
	Stdout []byte `json:"out-data"`
	Stderr []byte `json:"err-data"`
}

// Launch has the guest's agent start a program, as root.
func (d *Domain) Launch(args, env []string) (Process, error) {
	p, err := ask[Process](d, "guest-exec", struct {
		Path    string   `json:"path"`
		Args    []string `json:"arg"`
		Env     []string `json:"env"`
		Capture bool     `json:"capture-output"`
	}{args[0], args[1:], env, true})
	if err != nil {
		return p, fmt.Errorf("the guest's agent cannot start %s: %w", args[0], err)
	}
	p.domain = d
	return p, nil
}

// Wait asks the agent over and over, which costs the guest CPU.
func (p Process) Wait(ctx context.Context) (Exit, error) {
	for {
		exit, err := ask[Exit](p.domain, "guest-exec-status", p)
		if err != nil || exit.Exited {
			return exit, err
		}
		select {
		case <-ctx.Done():
			return exit, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
