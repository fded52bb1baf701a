package web_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/testenv"
)

// firefoxPreferences pick a free port for Marionette, and keep the browser off the network.
const firefoxPreferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

// A firefoxTab speaks Marionette, Firefox's own protocol for WebDriver's commands.
type firefoxTab struct {
	connection net.Conn
	replies    *bufio.Reader
}

func startFirefox(t *testing.T) *firefoxTab {
	profile := t.TempDir()
	testenv.WriteFile(t, profile, "user.js", firefoxPreferences)
	cmd := exec.Command(testenv.Tool(t, "firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "HOME="+profile), &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		cmd.Wait()
	})
	var port []byte
	for deadline := time.Now().Add(2 * patience); len(port) == 0; time.Sleep(100 * time.Millisecond) {
		if port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort")); time.Now().After(deadline) {
			t.Fatal("Firefox opened no port")
		}
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connection.Close() })
	f := &firefoxTab{connection, bufio.NewReader(connection)}
	if _, err = f.receive(); err == nil { // its greeting
		_, err = f.command("NewSession", struct{}{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *firefoxTab) receive() ([]byte, error) {
	f.connection.SetDeadline(time.Now().Add(2 * patience))
	var size int
	if _, err := fmt.Fscanf(f.replies, "%d:", &size); err != nil {
		return nil, err
	}
	packet := make([]byte, size)
	_, err := io.ReadFull(f.replies, packet)
	return packet, err
}

// command returns the field "value" of the reply.
func (f *firefoxTab) command(name string, parameters any) (json.RawMessage, error) {
	request, err := json.Marshal([]any{0, 1, "WebDriver:" + name, parameters})
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(f.connection, "%d:%s", len(request), request); err != nil {
		return nil, err
	}
	packet, err := f.receive()
	if err != nil {
		return nil, err
	}
	var failure struct{ Error, Message string }
	var result struct{ Value json.RawMessage }
	if err := json.Unmarshal(packet, &[]any{new(int), new(int), &failure, &result}); err != nil {
		return nil, err
	}
	if failure.Error != "" {
		return nil, fmt.Errorf("%s: %s: %s", name, failure.Error, failure.Message)
	}
	return result.Value, nil
}

func (f *firefoxTab) navigate(address string) error {
	_, err := f.command("Navigate", map[string]string{"url": address})
	return err
}

func (f *firefoxTab) eval(expression string) (text string, _ error) {
	value, err := f.command("ExecuteScript", map[string]any{"script": "return String(" + expression + ")", "args": []string{}})
	if err != nil {
		return "", err
	}
	return text, json.Unmarshal(value, &text)
}

func (f *firefoxTab) click(selector string) error {
	value, err := f.command("FindElement", map[string]string{"using": "css selector", "value": selector})
	var element map[string]string
	if err == nil {
		err = json.Unmarshal(value, &element)
	}
	for _, id := range element {
		_, err = f.command("ElementClick", map[string]string{"id": id})
	}
	return err
}

func (f *firefoxTab) press(keys string) error {
	var actions []map[string]string
	for _, key := range keys {
		actions = append(actions, map[string]string{"type": "keyDown", "value": string(key)}, map[string]string{"type": "keyUp", "value": string(key)})
	}
	_, err := f.command("PerformActions", map[string]any{"actions": []map[string]any{{"type": "key", "id": "keyboard", "actions": actions}}})
	return err
}

func (f *firefoxTab) resize(width, height int) error {
	_, err := f.command("SetWindowRect", map[string]int{"width": width, "height": height})
	return err
}

func TestInFirefox(t *testing.T) {
	dir := buildCopies(t)
	bothWays(t, startFirefox(t), dir, profiled, func(p *page) {
		p.shows("#detail h2", "mix")
		p.inWindow(`.source .row[data-line$=":18"]`)
		p.click("#detail > header .place[title$=':23']")
		p.shows(".source .chosen", "unsigned sum = mix(text, n);")
		p.inWindow(".source .chosen")

		p.open("#view=remarks&function=idle&text=vectorized+loop&outcome=passed")
		p.shows(".code h3", "in idle")
		p.inWindow(".code .lit")
		p.press("f")
		p.shows(".source", "int main(int argc")
		p.press("g")
		p.click(`.stack-frame[data-rank="1"]`)
		p.shows("#detail h2", "mix")
		p.eval("history.back()")
		p.shows(".flame", "busy")
	})
}
