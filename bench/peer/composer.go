package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	sourcePrefix = "fancycrets.secretSource."
	formatPrefix = "fancycrets.secretFormat."
	bySource     = "source"
)

type composer struct {
	client.Client
}

func (c *composer) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var target corev1.Secret
	if err := c.Get(ctx, request.NamespacedName, &target); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	values := map[string][]byte{}
	for _, name := range sourcesOf(&target) {
		var source corev1.Secret
		key := client.ObjectKey{Namespace: target.Namespace, Name: name}
		if err := c.Get(ctx, key, &source, client.UnsafeDisableDeepCopy); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		maps.Copy(values, source.Data)
	}

	changed := map[string][]byte{}
	for annotation, template := range target.Annotations {
		key, isTemplate := strings.CutPrefix(annotation, formatPrefix)
		if !isTemplate {
			continue
		}
		value, err := render(template, values)
		if err != nil {
			return ctrl.Result{}, err
		}
		if !bytes.Equal(value, target.Data[key]) {
			changed[key] = value
		}
	}
	if len(changed) == 0 {
		return ctrl.Result{}, nil
	}

	// Guarded by the version, as Chandler's is, and cheaper to make than with MergeFrom.
	metadata := map[string]string{"resourceVersion": target.ResourceVersion}
	patch, err := json.Marshal(map[string]any{"metadata": metadata, "data": changed})
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, c.Patch(ctx, &target, client.RawPatch(types.StrategicMergePatchType, patch))
}

func (c *composer) usersOf(ctx context.Context, source client.Object) []ctrl.Request {
	var users corev1.SecretList
	err := c.List(ctx, &users, client.InNamespace(source.GetNamespace()),
		client.MatchingFields{bySource: source.GetName()}, client.UnsafeDisableDeepCopy)
	if err != nil {
		ctrl.Log.Error(err, "cannot list the users of a source")
	}
	requests := make([]ctrl.Request, len(users.Items))
	for i := range users.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&users.Items[i])
	}
	return requests
}

func sourcesOf(object client.Object) []string {
	annotations := object.GetAnnotations()
	var names []string
	for annotation := range annotations {
		if strings.HasPrefix(annotation, sourcePrefix) {
			names = append(names, annotation)
		}
	}
	slices.Sort(names)
	for i, annotation := range names {
		names[i] = annotations[annotation]
	}
	return names
}

func render(template string, values map[string][]byte) ([]byte, error) {
	var result []byte
	for {
		literal, rest, hasField := strings.Cut(template, "{")
		result = append(result, literal...)
		if !hasField {
			return result, nil
		}
		var name string
		name, template, _ = strings.Cut(rest, "}")
		value, exists := values[name]
		if !exists {
			return nil, fmt.Errorf("there is no key %q", name)
		}
		result = append(result, value...)
	}
}
