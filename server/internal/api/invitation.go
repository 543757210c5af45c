package api

import (
	"net/http"

	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func (a *api) setInternet(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		On *bool `json:"on"`
	}
	switch err := dashboard.ReadBody(w, r, &body); {
	case err != nil:
		return err
	case body.On == nil:
		return dashboard.Malformed("on must be true or false")
	case a.Describe().Role != "":
		return dashboard.Refuse(http.StatusConflict, "in_a_cluster", "a cluster's nodes need public addresses of their own")
	}
	a.Reach.SetInternet(*body.On)
	return dashboard.Answer(w, http.StatusAccepted, a.Describe().Invitation)
}

func (a *api) hold(w http.ResponseWriter, r *http.Request) error {
	if a.Hold != nil {
		a.Hold(r.Method == http.MethodPut)
	}
	return dashboard.Answer(w, http.StatusOK, a.Describe().Invitation)
}
