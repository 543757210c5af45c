namespace BattleSync.Transport;

/// <summary>The sealed datagrams that wait for a connection: the one part of it that the reader thread touches.</summary>
internal sealed class Inbox
{
    private readonly object gate = new();
    private readonly Arrival[] ring = [.. Enumerable.Range(0, TransportLimits.InboxDatagrams).Select(_ => new Arrival())];
    private int oldest, count;
    private bool announced;
    private Action? listener;

    /// <summary>It stays as it is until RemoveOldest.</summary>
    public Arrival Oldest => ring[oldest];

    public void Listen(Action? arrived)
    {
        bool waiting;
        lock (gate)
        {
            listener = arrived;
            waiting = count > 0;
        }
        if (waiting)
        {
            arrived?.Invoke();
        }
    }

    /// <summary>Queues a copy, unless it is of an impossible size or too many wait.</summary>
    public void Put(byte[] datagram, int size, TimeSpan arrived)
    {
        Action? notify;
        lock (gate)
        {
            if (count == ring.Length || size > Envelope.MaxDatagramBytes || size < Envelope.EmptyBytes && !Envelope.IsReset(datagram, size))
            {
                return;
            }
            Arrival slot = ring[(oldest + count++) % ring.Length];
            Buffer.BlockCopy(datagram, 0, slot.Bytes, 0, size);
            (slot.Size, slot.At) = (size, arrived);
            notify = announced ? null : listener;
            announced = true;
        }
        notify?.Invoke();
    }

    /// <summary>Returns how many wait, which the caller must then remove. The listener hears of the next to come.</summary>
    public int Claim()
    {
        lock (gate)
        {
            announced = false;
            return count;
        }
    }

    public void RemoveOldest()
    {
        lock (gate)
        {
            oldest = (oldest + 1) % ring.Length;
            count--;
        }
    }

    internal sealed class Arrival
    {
        public byte[] Bytes { get; } = new byte[Envelope.MaxDatagramBytes];

        public int Size { get; set; }

        public TimeSpan At { get; set; }
    }
}
