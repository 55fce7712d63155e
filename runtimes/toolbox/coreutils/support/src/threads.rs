//! Workers and channels without threads, under the names that `std` gives them.

/// For a thread that only reports on what it was sent: it runs when it is joined.
pub mod deferred {
    pub struct JoinHandle<T>(Box<dyn FnOnce() -> T>);

    pub fn spawn<T>(work: impl FnOnce() -> T + 'static) -> JoinHandle<T> {
        JoinHandle(Box::new(work))
    }

    impl<T> JoinHandle<T> {
        pub fn join(self) -> std::thread::Result<T> {
            Ok(self.0())
        }
    }
}

/// For a thread that serves requests from an [`mpsc`] channel, and returns when there are no more.
/// It is run again whenever another channel is found empty, until it fails.
pub mod serving {
    use std::cell::RefCell;
    use std::rc::{Rc, Weak};

    type Worker = RefCell<dyn FnMut()>;

    thread_local!(static WORKERS: RefCell<Vec<Weak<Worker>>> = const { RefCell::new(Vec::new()) });

    /// The worker lives as long as this.
    #[must_use]
    pub struct JoinHandle<T> {
        worker: Rc<Worker>,
        outcome: Rc<RefCell<Option<T>>>,
    }

    pub fn spawn<E: 'static>(
        mut work: impl FnMut() -> Result<(), E> + 'static,
    ) -> JoinHandle<Result<(), E>> {
        let outcome = Rc::new(RefCell::new(None));
        let shared = Rc::clone(&outcome);
        let worker: Rc<Worker> = Rc::new(RefCell::new(move || {
            if !matches!(*shared.borrow(), Some(Err(_))) {
                shared.replace(Some(work()));
            }
        }));
        WORKERS.with_borrow_mut(|workers| {
            workers.retain(|worker| worker.strong_count() > 0);
            workers.push(Rc::downgrade(&worker));
        });
        JoinHandle { worker, outcome }
    }

    impl<E> JoinHandle<Result<(), E>> {
        pub fn join(self) -> std::thread::Result<Result<(), E>> {
            self.worker.borrow_mut()();
            Ok(self.outcome.take().unwrap_or(Ok(())))
        }
    }

    pub fn yield_now() {
        for worker in WORKERS.with_borrow(Vec::clone).iter().filter_map(Weak::upgrade) {
            // The caller may itself be a worker.
            if let Ok(mut work) = worker.try_borrow_mut() {
                work();
            }
        }
    }
}

/// A channel that is still empty when every worker has run will stay so, and counts as closed.
pub mod mpsc {
    use std::cell::RefCell;
    use std::collections::VecDeque;
    use std::convert::Infallible;
    use std::rc::Rc;

    pub use std::sync::mpsc::{RecvError, TryRecvError};

    pub struct Sender<T>(Rc<RefCell<VecDeque<T>>>);
    pub struct Receiver<T>(Rc<RefCell<VecDeque<T>>>);
    pub type SyncSender<T> = Sender<T>;

    pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
        let queue = Rc::default();
        (Sender(Rc::clone(&queue)), Receiver(queue))
    }

    pub fn sync_channel<T>(_bound: usize) -> (Sender<T>, Receiver<T>) {
        channel()
    }

    impl<T> Sender<T> {
        pub fn send(&self, message: T) -> Result<(), Infallible> {
            self.0.borrow_mut().push_back(message);
            Ok(())
        }
    }

    impl<T> Receiver<T> {
        pub fn recv(&self) -> Result<T, RecvError> {
            if self.0.borrow().is_empty() {
                super::serving::yield_now();
            }
            self.0.borrow_mut().pop_front().ok_or(RecvError)
        }

        pub fn try_recv(&self) -> Result<T, TryRecvError> {
            Ok(self.recv()?)
        }
    }

    impl<T> Iterator for &Receiver<T> {
        type Item = T;

        fn next(&mut self) -> Option<T> {
            self.recv().ok()
        }
    }
}
