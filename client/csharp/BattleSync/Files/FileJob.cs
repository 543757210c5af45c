using System.IO;
using System.Threading;
using System.Threading.Tasks;
using BattleSync.Campaign;
using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Files;

/// <summary>One end of a transfer. Its members need the gate, but for Work, which runs on its own thread.</summary>
internal abstract class FileJob(LobbyLink link)
{
    public LobbyLink Link { get; } = link;

    public Signal News { get; } = new();

    public abstract long SizeBytes { get; }

    public abstract long BytesDone { get; }

    /// <summary>Why it must stop.</summary>
    protected BattleSyncException? Failure { get; private set; }

    protected uint Blocks => (uint)((SizeBytes + Limits.BlockBytes - 1) / Limits.BlockBytes);

    public virtual void Fail(BattleSyncException cause)
    {
        Failure ??= cause;
        News.Set();
    }

    /// <summary>The task finishes inside Poll.</summary>
    public Task Start(string path)
    {
        var promise = Link.Promise<bool>();
        new Thread(() => Run(path, promise)) { Name = "battlesync file", IsBackground = true }.Start();
        return promise.Task;
    }

    protected long BytesBefore(uint block) => Math.Min((long)block * Limits.BlockBytes, SizeBytes);

    protected abstract void Work(string path);

    /// <summary>Tells the server how it has ended. The reason is empty after a success.</summary>
    protected abstract void Conclude(string reason);

    private void Run(string path, Promise<bool> promise)
    {
        BattleSyncException? failure = null;
        try
        {
            Work(path);
        }
        catch (BattleSyncException ending)
        {
            failure = ending;
        }
        catch (Exception fault) // one that left this thread would end the game's process
        {
            failure = new BattleSyncException(fault is IOException or UnauthorizedAccessException or ArgumentException ? Reasons.FileError : Reasons.InternalError, fault.Message, fault);
        }
        lock (Link.Gate)
        {
            Conclude(failure?.Reason ?? "");
            if (failure is null)
            {
                promise.Keep(() => true);
            }
            else
            {
                promise.Break(new BattleSyncException(failure.Reason, failure.Message, failure.InnerException));
            }
        }
    }
}
