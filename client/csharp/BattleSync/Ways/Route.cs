using System.Net;
using System.Net.Sockets;
using System.Threading;
using BattleSync.Links;
using BattleSync.Transport;

namespace BattleSync.Ways;

/// <summary>The best of a join string's ways, as that changes. It is thread-safe, and has a thread while there is anything to choose.</summary>
internal sealed class Route
{
    /// <summary>The present way is in doubt when nothing has been acknowledged for this long and two round trips.</summary>
    public static readonly TimeSpan DoubtAfter = TimeSpan.FromMilliseconds(500);

    private const int MaxWaitingReplies = 64;
    private static readonly TimeSpan DoubtLasts = TimeSpan.FromMilliseconds(600), LookUpEvery = TimeSpan.FromSeconds(4);

    private readonly Endpoint endpoint;
    private readonly JoinString join;
    private readonly WayAddress[] ways;
    private readonly bool isFixed;
    private readonly Signal wake = new();
    private readonly Queue<byte[]> replies = new();

    // The gate guards all that follows.
    private readonly object gate = new();
    private readonly Wayfinder finder;
    private TimeSpan doubtedUntil, lookUpAt;
    private int lookUps;
    private bool isRefusalLookedInto;
    private volatile Candidate? present;

    /// <param name="endpoint">Ends the route when it is disposed.</param>
    /// <param name="join">Has the ways.</param>
    /// <param name="known">The addresses of the first way, if they have been looked up.</param>
    /// <param name="tunnel">One more way.</param>
    public Route(Endpoint endpoint, JoinString join, IPEndPoint[] known, GuestTunnel? tunnel = null)
    {
        (this.endpoint, this.join, ways) = (endpoint, join, tunnel is { IsOnlyWay: true } ? [] : join.Ways);
        finder = new(endpoint.Socket, Clock.Now) { Fingerprint = join.Fingerprint };
        finder.SetAddresses(0, isRelay: false, known);
        if (tunnel is not null)
        {
            finder.Candidates.Add(new(Way.Tunnelled, null, -1, tunnel.Send));
        }
        if (ways.Length == 0 || known.Length > 0)
        {
            (lookUpAt, isRefusalLookedInto) = (Clock.Now + LookUpEvery, true);
            present = finder.Chosen = finder.Candidates.Count == 1 ? finder.Candidates[0] : null;
        }
        isFixed = present is not null && !ways.Any(way => way.IsName);
        if (!isFixed)
        {
            endpoint.Route = this;
            new Thread(Run) { Name = "BattleSync route", IsBackground = true }.Start();
        }
    }

    public Candidate? Present => present;

    /// <summary>Is the server's, once one has let the player in.</summary>
    public string? Fingerprint => Locked(() => finder.Fingerprint);

    public void Wake() => wake.Set();

    /// <summary>Has the route lead only to this server from now on.</summary>
    public void Pin(string fingerprint) => Locked(() => (finder.Fingerprint, isRefusalLookedInto) = (fingerprint, isFixed));

    /// <summary>Says that the present way is silent. It has to be said again while that lasts.</summary>
    public void Doubt(TimeSpan now)
    {
        lock (gate)
        {
            doubtedUntil = now + DoubtLasts;
            if (!finder.IsSearching)
            {
                wake.Set();
            }
        }
    }

    /// <summary>Takes a copy of a reply. The reader thread calls it.</summary>
    public void Offer(byte[] datagram, int size)
    {
        lock (replies)
        {
            if (replies.Count < MaxWaitingReplies)
            {
                replies.Enqueue([.. datagram.Take(size)]);
            }
        }
        wake.Set();
    }

    /// <summary>Takes another server's answer to a handshake, and throws it if there is no other way.</summary>
    public void NoteRefusal(Candidate way, DialException refusal)
    {
        lock (gate)
        {
            finder.SetDoubt(true, Clock.Now);
            finder.NoteRefusal(way, refusal);
            present = isFixed ? throw refusal : finder.Chosen;
        }
        wake.Set();
    }

    /// <summary>Waits for the names to be looked up again, since an address that one has lost may now be another server's.</summary>
    public DialException? FinalRefusal() => Locked(() => isRefusalLookedInto && lookUps == 0 && !isFixed ? finder.Refusal : null);

    public string ExplainSilence() => Locked(() =>
    {
        var unknown = ways.Where((way, of) => !finder.Candidates.Exists(c => c.Of == of) && way.IsName).Select(way => $"The name {way.Host} is not known.");
        var troubles = finder.Candidates.Select(c => c.Trouble).OfType<string>().Concat(unknown).Distinct();
        return string.Join(" ", [$"No answer from {string.Join(" or ", finder.Candidates)} (is the server running, and its UDP port open?)", .. troubles]);
    });

    private T Locked<T>(Func<T> read)
    {
        lock (gate)
        {
            return read();
        }
    }

    private void Run()
    {
        while (!endpoint.Socket.IsClosed)
        {
            byte[][] arrived;
            lock (replies)
            {
                arrived = [.. replies];
                replies.Clear();
            }
            var before = present;
            var next = Locked(() => Step(arrived, Clock.Now));
            if (present != before || FinalRefusal() is not null)
            {
                endpoint.WakeDialers();
            }
            wake.Wait(next - Clock.Now ?? TimeSpan.MaxValue);
        }
    }

    private TimeSpan? Step(byte[][] arrived, TimeSpan now)
    {
        finder.SetDoubt(now < doubtedUntil, now);
        Array.ForEach(arrived, reply => finder.TakeReply(reply, now));
        bool isRefused = finder.Refusal is not null;
        if (finder.IsSearching && lookUps == 0 && (now >= lookUpAt || isRefused && !isRefusalLookedInto))
        {
            (lookUpAt, isRefusalLookedInto, lookUps) = (now + LookUpEvery, isRefused, ways.Length);
            for (int of = 0; of < ways.Length; of++)
            {
                StartLookingUp(of);
            }
        }
        present = finder.Chosen;
        return finder.Beat(now);
    }

    /// <summary>Gives a name a thread of its own, so that it holds up no other way.</summary>
    private void StartLookingUp(int of)
    {
        if (ways[of].IsName)
        {
            new Thread(() => LookUp(of)) { Name = "BattleSync look-up", IsBackground = true }.Start();
        }
        else
        {
            LookUp(of);
        }
    }

    private void LookUp(int of)
    {
        try
        {
            var addresses = ways[of].Resolve(join.AskDns);
            lock (gate)
            {
                finder.SetAddresses(of, ways[of].IsRelay, addresses);
            }
        }
        catch (SocketException)
        {
            // What it led to before stands.
        }
        Locked(() => lookUps--);
        wake.Set();
    }
}
