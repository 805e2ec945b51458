"""`--cluster`: the same workers, started by Dask workers on their machines.

    coordinator ⇄ channel ⇄ `fleet` ⇄ Dask connection ⇄ `station` ⇄ channel ⇄ worker process

Dask finds the machines, and carries the bytes. Its task graph is not used, since the crawl's own
scheduler must decide when each request starts.
"""
