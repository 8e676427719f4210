package viewer

import (
	"context"
	"sync"
)

// A query computes one thing at a time off the window's goroutine, and keeps
// the latest answer. K says what was asked.
type query[K comparable, T any] struct {
	mu      sync.Mutex
	cancel  context.CancelFunc // Not nil while it is working,
	working K                  // on this.
	have    K
	answer  T
	ok      bool
}

// ask returns the latest answer, and whether it is that to this key. If not, work
// on the key begins as soon as the query is free, and the session wakes when it
// is done. Work on another key is cancelled unless the game is playing, since
// then no answer would ever be finished.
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

// latest returns the last answer, and what it was to.
func (q *query[K, T]) latest() (K, T, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.have, q.answer, q.ok
}
