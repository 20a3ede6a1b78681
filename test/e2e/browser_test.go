package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// page is a tab in a real Chromium. Any message on its console fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
}

func openPage(t *testing.T, url string) *page {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)

	p := &page{t: t, ctx: ctx}
	p.do(chromedp.EmulateViewport(1280, 900))
	messages, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range messages {
			if err == nil {
				t.Errorf("console: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-drained
	})
	p.do(chromedp.Navigate(url))
	return p
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
}

func evaluate[T string | int | float64](p *page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	require.NoError(p.t, err, expression)
	return value
}

func (p *page) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, "[...document.querySelectorAll(`"+selector+"`)].map((node) => node.textContent).join('\\n')")
}

func (p *page) count(selector string) int {
	p.t.Helper()
	return evaluate[int](p, "document.querySelectorAll(`"+selector+"`).length")
}

func (p *page) press(selector, keys string) {
	p.t.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (p *page) keys(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// goToHash loads the page again, as a link to it would.
func (p *page) goToHash(hash string) {
	p.t.Helper()
	p.do(chromedp.Navigate(evaluate[string](p, `location.href.split("#")[0]`) + "?#" + hash))
}

// choose picks a menu's option by its value, as a click on it would.
func (p *page) choose(menu, value string) {
	p.t.Helper()
	chosen := evaluate[string](p, fmt.Sprintf(`((menu) => { menu.value = %q; menu.dispatchEvent(new Event("change")); return menu.value; })(document.querySelector(%q))`, value, menu))
	require.Equal(p.t, value, chosen, "%s has no such option", menu)
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// middleOf scrolls to a node, and returns where it then is.
func (p *page) middleOf(selector string) (x, y float64) {
	p.t.Helper()
	box := "((node) => { node.scrollIntoView({block: 'center'}); return node.getBoundingClientRect(); })(document.querySelector(`" + selector + "`))"
	return evaluate[float64](p, box+".x") + evaluate[float64](p, box+".width")/2, evaluate[float64](p, box+".y") + evaluate[float64](p, box+".height")/2
}

func (p *page) dragMouse(selector string, right float64) {
	p.t.Helper()
	x, y := p.middleOf(selector)
	for i, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseMoved", "mouseMoved", "mouseReleased"} {
		at := x + right*float64(min(i, 2))/2
		_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at, Y: y, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1})
		require.NoError(p.t, err)
	}
}

// turnWheel returns once the page has heard of it.
func (p *page) turnWheel(selector string, down float64) {
	p.t.Helper()
	x, y := p.middleOf(selector)
	p.awaitEvent("wheel", func() {
		_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: x, Y: y, DeltaX: 0.01, DeltaY: down})
		require.NoError(p.t, err)
	})
}

func (p *page) dragFinger(selector string, right float64) {
	p.t.Helper()
	x, y := p.middleOf(selector)
	for i, kind := range []input.DispatchTouchEventType{"touchStart", "touchMove", "touchMove", "touchEnd"} {
		points := []*input.TouchPoint{}
		if kind != "touchEnd" {
			points = append(points, &input.TouchPoint{X: x + right*float64(i)/2, Y: y})
		}
		_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
		require.NoError(p.t, err)
	}
}

// back returns once the page has heard of it.
func (p *page) back() {
	p.t.Helper()
	p.awaitEvent("popstate", func() { evaluate[int](p, "history.back(), 0") })
}

func (p *page) awaitEvent(name string, cause func()) {
	p.t.Helper()
	evaluate[int](p, fmt.Sprintf(`addEventListener(%q, () => { window.heard = 1; }, {once: true}), window.heard = 0`, name))
	cause()
	for evaluate[int](p, "window.heard") == 0 {
		time.Sleep(10 * time.Millisecond)
	}
}

func (p *page) setMedia(media string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media})
	require.NoError(p.t, err)
}

func (p *page) setScheme(scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	require.NoError(p.t, err)
}

// screenshot saves the page into the folder that SCREENSHOTS names, if it is set.
func (p *page) screenshot(name string) {
	p.t.Helper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		evaluate[int](p, "scrollTo(0, 0), 0")
		image, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600))
	}
}
