using System.Threading;

namespace BattleSync.Links;

/// <summary>Wakes one thread. Unlike an event of the system's, it needs no disposing, so a late Set does no harm.</summary>
internal sealed class Signal
{
    private readonly object monitor = new();
    private bool isSet;

    public void Set()
    {
        lock (monitor)
        {
            isSet = true;
            Monitor.Pulse(monitor);
        }
    }

    public void Wait(TimeSpan longest)
    {
        lock (monitor)
        {
            if (!isSet)
            {
                Monitor.Wait(monitor, (int)Math.Min(Math.Max(Math.Ceiling(longest.TotalMilliseconds), 1), 60_000));
            }
            isSet = false;
        }
    }
}
