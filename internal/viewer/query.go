package viewer

import (
	"context"
	"sync"
)

// A query computes one result at a time in the background, and keeps the latest one. K identifies
// the question.
type query[K comparable, T any] struct {
	mu      sync.Mutex
	cancel  context.CancelFunc // Not nil while it is working,
	working K                  // on this.
	have    K
	answer  T
	ok      bool
}

// ask returns the latest answer, and whether it belongs to this key. If it does not, work on the
// key begins as soon as the query is free, and wakes the session when it is done. Work on another
// key is cancelled, except during playback, when no answer would ever be finished.
func (q *query[K, T]) ask(s *Session, key K, work func(ctx context.Context) T) (T, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.ok && q.have == key:
		return q.answer, true
	case q.cancel == nil:
		ctx, cancel := context.WithCancel(s.ctx)
		q.cancel, q.working = cancel, key
		s.workers.Go(func() {
			answer := work(ctx)
			q.mu.Lock()
			if ctx.Err() == nil {
				q.have, q.answer, q.ok = key, answer, true
			}
			cancel()
			q.cancel = nil
			q.mu.Unlock()
			s.wake()
		})
	case q.working != key && !s.Moving():
		q.cancel()
	}
	return q.answer, false
}

// latest returns the last answer and its key.
func (q *query[K, T]) latest() (K, T, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.have, q.answer, q.ok
}
