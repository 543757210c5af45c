using System.Runtime.ExceptionServices;

namespace BattleSync.Agents;

/// <summary>Holds back what a handler throws. One notice leads to several calls, and nothing would make up for those that a throw cut off.</summary>
internal sealed class HandlerFaults
{
    private readonly List<Exception> held = [];

    public void Catch(Action call)
    {
        try
        {
            call();
        }
        catch (Exception thrown)
        {
            Hold(thrown);
        }
    }

    public void Hold(Exception thrown) => held.Add(thrown);

    /// <summary>Throws what it holds: one as it is, and several as an AggregateException.</summary>
    public void PassOn()
    {
        if (held.Count > 0)
        {
            var thrown = held.Count == 1 ? held[0] : new AggregateException(held);
            held.Clear();
            ExceptionDispatchInfo.Capture(thrown).Throw();
        }
    }
}
