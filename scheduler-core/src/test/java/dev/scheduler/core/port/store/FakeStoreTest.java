package dev.scheduler.core.port.store;

class FakeStoreTest extends StoreContract {
  private final Store store = new FakeStore(System::currentTimeMillis);

  @Override
  protected Store store() {
    return store;
  }
}
