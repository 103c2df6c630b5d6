package browserpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// maxPictureHeight is the largest surface that Chromium draws reliably.
const maxPictureHeight = 16384

// paperInches has the width and height of each PDF format.
var paperInches = map[string][2]float64{
	"letter": {8.5, 11}, "legal": {8.5, 14}, "tabloid": {11, 17}, "ledger": {17, 11},
	"a0": {33.11, 46.81}, "a1": {23.39, 33.11}, "a2": {16.54, 23.39}, "a3": {11.69, 16.54},
	"a4": {8.27, 11.69}, "a5": {5.83, 8.27}, "a6": {4.13, 5.83},
}

func (s Screenshot) check() error {
	if s.Quality < 0 || s.Quality > 100 {
		return errors.New("a screenshot's quality must be from 1 to 100")
	}
	return s.Viewport.check()
}

func (p PDF) paper() [2]float64 { return paperInches[strings.ToLower(cmp.Or(p.Format, "letter"))] }

func (p PDF) check() error {
	if p.paper()[0] == 0 {
		return fmt.Errorf("the format %q is not A0 to A6, Letter, Legal, Tabloid or Ledger", p.Format)
	}
	if p.Scale != 0 && (p.Scale < 0.1 || p.Scale > 2) {
		return errors.New("a PDF's scale must be from 0.1 to 2")
	}
	return nil
}

func (r *render) screenshot(ctx context.Context, s Screenshot) (*File, error) {
	session := r.tab.session
	viewport := cmp.Or(s.Viewport, r.plan.Viewport)
	if viewport != r.plan.Viewport {
		defer session.Send(r.persona.metrics(r.plan.Viewport))
		if err := session.Do(ctx, r.persona.metrics(viewport)); err != nil {
			return nil, err
		}
	}
	if err := r.loadLazyImages(ctx, s.FullPage, viewport != r.plan.Viewport); err != nil {
		return nil, err
	}
	command, file := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatPng}, &File{ContentType: "image/png"}
	if s.Quality > 0 {
		command.Format, command.Quality, file.ContentType = proto.PageCaptureScreenshotFormatJpeg, &s.Quality, "image/jpeg"
	}
	if s.FullPage {
		var layout struct {
			CSSContentSize struct{ Width, Height float64 }
		}
		if err := session.Call(ctx, proto.PageGetLayoutMetrics{}, &layout); err != nil {
			return nil, err
		}
		size := layout.CSSContentSize
		if size.Height > maxPictureHeight {
			r.warn(fmt.Sprintf("the screenshot shows the first %d of %.0f pixels", maxPictureHeight, size.Height))
		}
		command.CaptureBeyondViewport = true
		command.Clip = &proto.PageViewport{Width: min(size.Width, maxViewportSide), Height: min(size.Height, maxPictureHeight), Scale: 1}
	}
	return file, session.Call(ctx, command, &struct{ Data *[]byte }{&file.Data})
}

// loadLazyImages starts the images below the fold if the whole page is wanted, and waits for what that or a resize set off.
func (r *render) loadLazyImages(ctx context.Context, wholePage, resized bool) error {
	var started int
	if wholePage {
		const eager = `() => [...document.querySelectorAll("[loading=lazy]")].map((e) => (e.loading = "eager")).length`
		if err := r.mainFrame().call(ctx, eager, &started); err != nil {
			return err
		}
	}
	if started == 0 && !resized {
		return nil
	}
	return r.settle(ctx, actionSettleLimit)
}

func (r *render) print(ctx context.Context, p PDF) (*File, error) {
	paper, file := p.paper(), &File{ContentType: "application/pdf"}
	return file, r.tab.session.Call(ctx, proto.PagePrintToPDF{
		Landscape: p.Landscape, PrintBackground: true, Scale: new(cmp.Or(p.Scale, 1)), PaperWidth: &paper[0], PaperHeight: &paper[1],
	}, &struct{ Data *[]byte }{&file.Data})
}
