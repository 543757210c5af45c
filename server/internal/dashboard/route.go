package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/textfile"
)

const (
	maxBodyBytes = 64 << 10
	// patience is how long a request's body, or one write, may take.
	patience = 30 * time.Second
)

// refusal is an error with an HTTP status.
type refusal struct {
	status int
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

func (r *refusal) Error() string { return r.Detail }

// Refuse makes an error that a Route answers with.
func Refuse[Reason ~string](status int, reason Reason, format string, args ...any) error {
	return &refusal{status, string(reason), fmt.Sprintf(format, args...)}
}

// Malformed is Refuse for a request that makes no sense.
func Malformed(format string, args ...any) error {
	return Refuse(http.StatusBadRequest, "malformed", format, args...)
}

// Route is a handler that leaves its error to be answered.
type Route func(http.ResponseWriter, *http.Request) error

func (route Route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := route(w, r); err != nil {
		fail(w, err)
	}
}

func fail(w http.ResponseWriter, err error) {
	refused := &refusal{http.StatusInternalServerError, "failed", err.Error()}
	errors.As(err, &refused)
	if refused.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = Answer(w, refused.status, refused) // two strings
}

// Answer writes JSON, or with nil no body.
func Answer(w http.ResponseWriter, status int, value any) error {
	if value == nil {
		w.WriteHeader(status)
		return nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	AllowWrite(w)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(data, '\n')) // the client has gone
	return nil
}

// AllowWrite gives the reader a while to take what is written next.
func AllowWrite(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(patience)) // not every writer has one
}

// ReadBody leaves value as it is if the body is empty. It refuses unknown keys, which are mostly misspelt ones.
func ReadBody(w http.ResponseWriter, r *http.Request, value any) error {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(patience)) // not every writer has one
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return Malformed("cannot read the body, which may have %d KB: %v", maxBodyBytes>>10, err)
	}
	text, err := textfile.Decode(data) // as PowerShell sends it, too
	if err == nil && strings.TrimSpace(text) != "" {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(value)
		if err == nil && strings.TrimSpace(text[decoder.InputOffset():]) != "" {
			err = errors.New("there is more after the object")
		}
	}
	if err != nil {
		return Malformed("the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

// Number reads a parameter of the query.
func Number(r *http.Request, name string, standard, low, high float64) (float64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return standard, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= low && value <= high) { // this form refuses NaN
		return 0, Malformed("%s must be a number from %.10g to %.10g", name, low, high)
	}
	return value, nil
}
