// The composition job on controller-runtime, for the benchmark to compare Chandler with.
// It knows only plain {key} fields, and has none of Chandler's checks.
package main

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// As many as the floor has requests in flight.
const workers = 32

func main() {
	ctrl.SetLogger(zap.New())
	if err := run(ctrl.SetupSignalHandler()); err != nil {
		ctrl.Log.Error(err, "cannot go on")
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	config.QPS = -1

	manager, err := ctrl.NewManager(config, ctrl.Options{
		Cache:   cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		Metrics: server.Options{BindAddress: "127.0.0.1:0"},
	})
	if err != nil {
		return err
	}
	if err := manager.GetFieldIndexer().IndexField(ctx, &corev1.Secret{}, bySource, sourcesOf); err != nil {
		return err
	}

	composer := &composer{Client: manager.GetClient()}
	err = ctrl.NewControllerManagedBy(manager).
		For(&corev1.Secret{}, builder.WithPredicates(predicate.NewPredicateFuncs(isTarget))).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(composer.usersOf)).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(composer)
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

func isTarget(object client.Object) bool {
	return len(sourcesOf(object)) > 0
}
