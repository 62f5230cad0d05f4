package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"harness/internal/doctor"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

const backupRoute = "GET /v1/backup"

type uploaded struct {
	SHA256 string `path:"sha256" doc:"The SHA-256 of the body, in lower-case hexadecimal."`
}

func (s *server) addMachineRoutes() {
	route(s, "POST /v1/doctor", "examine-machine", "Try the machine for a few seconds",
		func(ctx context.Context, _ *none) (findings []doctor.Finding, err error) {
			err = s.LocalHost.Exclusively(func(machine *testbed.Machine) { findings = doctor.Examine(ctx, machine) })
			return findings, err
		})
	upload := operation("PUT /v1/inputs/{sha256}", "upload-input", "Send a file that a submission will name")
	upload.RequestBody, upload.MaxBodyBytes = &huma.RequestBody{Content: opaque(binaryType)}, int64(record.MaxInputSize)
	stream(s, upload, nil, func(w http.ResponseWriter, r *http.Request, in *uploaded) error {
		return s.LocalHost.StoreInput(in.SHA256, quantity.Bytes(r.ContentLength), deadlineBody(w, r, record.MaxInputSize))
	})
	stream(s, operation(backupRoute, "back-up", "Copy the store"), opaque(binaryType), s.writeBackup)
}

func (s *server) writeBackup(w http.ResponseWriter, _ *http.Request, _ *none) error {
	file, err := s.Library.Backup()
	if err != nil {
		return fmt.Errorf("cannot copy the store: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", binaryType)
	w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	_, err = io.Copy(w, file)
	return err
}
