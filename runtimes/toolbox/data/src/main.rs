fn main() {
    posix::begin();
}
