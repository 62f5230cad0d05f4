package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"harness/internal/cli"
	"harness/internal/hosttest"
)

const (
	fullToken = "the-full-token-of-this-lab"
	readToken = "the-read-token-of-this-lab"
)

func (l *lab) secret(name, contents string) string {
	path := l.write(name, contents)
	hosttest.Must(l, os.Chmod(path, 0o600))
	return path
}

// certificate makes a self-signed one for 127.0.0.1.
func (l *lab) certificate() (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	hosttest.Must(l, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	hosttest.Must(l, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	hosttest.Must(l, err)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return l.write("cert.pem", encode("CERTIFICATE", certificate)), l.secret("key.pem", encode("PRIVATE KEY", key))
}

// listen starts the daemon, in place of any that runs, with a TCP port. It returns that port's URL.
func (l *lab) listen(address string, args ...string) (url string) {
	l.Helper()
	if l.daemon != nil {
		l.stop(syscall.SIGTERM)
	}
	earlier := len(l.log.String())
	cmd := l.command(append(args, "--listen", address, "--log-format", "json", "--token-file", l.secret("token", fullToken+"\n"))...)
	cmd.Env = append(cmd.Env, "HARNESS_READ_TOKEN="+readToken)
	l.launch(cmd)
	hosttest.Await(l, "the daemon's URL", func() bool {
		url = regexp.MustCompile(`https?://127\.0\.0\.1:\d+`).FindString(l.log.String()[earlier:])
		return url != ""
	})
	return url
}

// tcpSockets counts the daemon's.
func (l *lab) tcpSockets() (count int) {
	tables, err := exec.Command("sh", "-c", "cat /proc/net/tcp*").Output()
	hosttest.Must(l, err)
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", l.daemon.Process.Pid))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		if inode, ok := strings.CutPrefix(target, "socket:["); ok && strings.Contains(string(tables), " "+strings.TrimSuffix(inode, "]")+" ") {
			count++
		}
	}
	return count
}

func TestTheTCPPortOpensOnlyWhenSafe(t *testing.T) {
	l := unstarted(t)
	token, local := l.secret("token", fullToken), "127.0.0.1:0"
	cert, _ := l.certificate()
	for says, args := range map[string][]string{
		"needs a token":             {"--listen", local},
		"add --listen":              {"--token-file", token},
		"add --tls-cert":            {"--listen", ":0", "--token-file", token},
		"like 127.0.0.1:7433":       {"--listen", "7433", "--token-file", token},
		"needs both":                {"--listen", local, "--token-file", token, "--tls-cert", cert},
		"cannot use the cert":       {"--listen", local, "--token-file", token, "--tls-cert", cert, "--tls-key", token},
		"same as the full one":      {"--listen", local, "--token-file", token, "--read-token-file", token},
		"open to every user":        {"--listen", local, "--token-file", l.write("public", fullToken)},
		"16 to 512":                 {"--listen", local, "--read-token-file", l.secret("short", "hunter2")},
		"unknown flag: --token":     {"--listen", local, "--token", fullToken},
		"--log-format cannot be \"": {"--log-format", "xml"},
	} {
		cmd := l.command(args...)
		stuck := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() })
		if output, err := cmd.CombinedOutput(); !stuck.Stop() || err == nil || !strings.Contains(string(output), says) {
			t.Errorf("harnessd %q does not fail with %q: %s", args, says, output)
		}
	}
	// A token alone opens no port.
	t.Setenv("HARNESS_TOKEN", fullToken)
	l.start()
	unasked := l.tcpSockets()
	if l.listen(local); unasked != 0 || l.tcpSockets() != 1 {
		t.Errorf("the daemon has %d TCP sockets unasked, and %d when asked", unasked, l.tcpSockets())
	}
}

func TestHarnessctlWorksOverTLS(t *testing.T) {
	l := unstarted(t)
	cert, key := l.certificate()
	url := l.listen("127.0.0.1:0", "--tls-cert", cert, "--tls-key", key)
	remote := func(wantOK bool, says string, args ...string) {
		t.Helper()
		var output strings.Builder
		if ok := cli.Main(t.Context(), args, &output, &output) == 0; ok != wantOK || !strings.Contains(output.String(), says) {
			t.Errorf("harnessctl %q does not say %q: %s", args, says, &output)
		}
	}
	t.Setenv("HARNESS_SOCKET", "")
	t.Setenv("HARNESS_URL", url)
	t.Setenv("HARNESS_TOKEN", "")
	remote(false, "needs a token", "list")
	t.Setenv("HARNESS_TOKEN", readToken)
	remote(false, "--tls-ca", "list")
	remote(false, "with https", "list", "--url", strings.Replace(url, "https", "http", 1))
	t.Setenv("HARNESS_TLS_CA", cert)

	l.write("script", "#!/bin/sh\n")
	file, full := l.experiment("far", command("run: [./script], inputs: [script]"), "space: {cpu: [50%]}", "measure: {repeats: 2}"), filepath.Join(l.dir, "token")
	remote(false, "read-only", "run", file)
	remote(false, "token is wrong", "run", file, "--token-file", l.secret("wrong", "not-a-token-of-this-lab"))
	remote(true, "completed", "run", file, "--token-file", full)
	remote(true, "accepted", "export", "far", "--runs")
	remote(false, "read-only", "backup", filepath.Join(l.dir, "backup"))
	remote(true, "", "backup", filepath.Join(l.dir, "backup"), "--token-file", full)
	l.ctl("status", "far")

	l.stop(syscall.SIGTERM)
	// It must not examine the machine that it runs on instead.
	remote(false, "cannot reach", "doctor")
	var requests []string
	for line := range strings.Lines(l.log.String()) {
		var entry struct {
			Level, Msg, Method, Path string
			Status                   int
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil || strings.Contains(line, "of-this-lab") {
			t.Errorf("the log has %s", line)
		}
		requests = append(requests, fmt.Sprint(entry))
	}
	for _, want := range []string{"{INFO request POST /v1/campaigns 200}", "{WARN request GET /v1/backup 403}"} {
		if !strings.Contains(strings.Join(requests, ""), want) {
			t.Errorf("the log lacks %s", want)
		}
	}
}
