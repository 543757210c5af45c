using System.Threading;
using System.Threading.Tasks;
using BattleSync.Hosting;
using BattleSync.Links;
using BattleSync.Transport;

namespace BattleSync;

/// <summary>
/// The server that is shipped beside the mod, for a player who hosts. A background thread holds it, and starts it again if it crashes.
/// If the game crashes, the server goes on for the grace period, and then stops by itself.
/// </summary>
/// <remarks>Its tasks need no Poll, and finish on a background thread. Its properties may be read from any.</remarks>
public sealed partial class LocalServer : IDisposable
{
    private static readonly TimeSpan HoldEvery = TimeSpan.FromMilliseconds(500), AskEvery = TimeSpan.FromMilliseconds(50);

    /// <summary>The wait before the next start doubles each time, and starts afresh once the server has run for SteadyTime.</summary>
    private static readonly TimeSpan FirstBackOff = TimeSpan.FromMilliseconds(250), LongestBackOff = TimeSpan.FromSeconds(30), SteadyTime = TimeSpan.FromMinutes(1);

    private readonly string program, dataDirectory;
    private readonly Dictionary<string, string> variables;
    private readonly bool wantsInternet;
    private readonly ServerApi api;
    private readonly Signal wake = new();
    private readonly TaskCompletionSource<LocalServer> started = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly TaskCompletionSource<bool> released = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private volatile Invitation invitation = new();
    private volatile string? failure;
    private volatile bool isLettingGo;

    // Only the thread uses these.
    private ServerProcess? process;
    private TimeSpan launchedAt, backOff;

    private LocalServer(LocalServerOptions options)
    {
        (program, dataDirectory, variables, wantsInternet) = (options.ProgramPath(), options.DataPath(), options.Variables(), options.Internet);
        api = new(dataDirectory);
    }

    /// <summary>What to send to friends. It has every way in, and changes if the router gets another address.</summary>
    public string JoinString => invitation.Join ?? "";

    /// <summary>What the host's own game connects with.</summary>
    public string LocalJoinString => invitation.LocalJoin ?? "";

    /// <summary>The dashboard's link, for a browser on this machine.</summary>
    public string DashboardLink => api.Dashboard;

    /// <summary>Whether friends on the internet can get in.</summary>
    public bool IsReachable => invitation.Outside == "yes";

    /// <summary>Who can reach the server and, if need be, what to do about it, in sentences for a player.</summary>
    public string Reach => string.Join(" ", [invitation.Summary ?? "", .. invitation.Advice ?? []]);

    /// <summary>Whether it was running already, as after a crash of the game. It then has the settings that it was started with.</summary>
    public bool WasRunning { get; private set; }

    /// <summary>Why the server is not running just now, in words for a player, or null.</summary>
    public string? Failure => failure;

    internal int ProcessId => process?.Id ?? 0;

    /// <summary>Finds the server that is running on the data directory, or else starts it. It finishes once the router and the relay have answered.</summary>
    /// <returns>A task that fails with a <see cref="BattleSyncException"/>, whose message is for the player.</returns>
    public static Task<LocalServer> StartAsync(LocalServerOptions? options = null, CancellationToken cancel = default)
    {
        options ??= new();
        var (server, patience) = (new LocalServer(options), options.StartFor);
        new Thread(() => server.Run(patience, cancel)) { Name = "BattleSync local server", IsBackground = true }.Start();
        return server.started.Task;
    }

    /// <summary>Lets go of the server. Unless another game holds it, or it was started by hand, it stops a few seconds later, and its battles end.</summary>
    /// <returns>A task that finishes once the server has been told. A game that is about to exit may wait for it.</returns>
    public Task StopAsync()
    {
        isLettingGo = true;
        wake.Set();
        return released.Task;
    }

    /// <summary>Is <see cref="StopAsync"/> in the background.</summary>
    public void Dispose() => StopAsync();

    private void Run(TimeSpan patience, CancellationToken cancel)
    {
        try
        {
            Start(patience, cancel);
            started.SetResult(this);
            while (!isLettingGo)
            {
                KeepRunning();
                wake.Wait(HoldEvery);
            }
        }
        catch (OperationCanceledException)
        {
            started.TrySetCanceled(cancel);
        }
        catch (Exception fault) // one that left this thread would end the game's process
        {
            var cause = fault as BattleSyncException ?? new(Reasons.InternalError, $"the network library failed: {fault.Message}", fault);
            failure = cause.Message;
            started.TrySetException(cause);
        }
        api.LetGo();
        process?.Dispose();
        released.SetResult(true);
    }

    private void Start(TimeSpan patience, CancellationToken cancel)
    {
        var began = Clock.Now;
        WasRunning = Hold();
        if (!WasRunning)
        {
            Launch();
        }
        else if (wantsInternet && !invitation.Internet)
        {
            api.OpenToInternet();
        }
        for (TimeSpan? exitedAt = null; !Hold() || !invitation.IsSettled; Thread.Sleep(AskEvery))
        {
            cancel.ThrowIfCancellationRequested();
            // It may have lost to another that is starting or stopping, so it is tried once more.
            if (process?.HasExited == true && Clock.Now - (exitedAt ??= Clock.Now) > TimeSpan.FromSeconds(1))
            {
                if (launchedAt > exitedAt)
                {
                    throw process.ExplainExit(dataDirectory);
                }
                Launch();
            }
            if (Clock.Now - began > patience)
            {
                throw ServerProcess.Failure("The server has not answered in time. Try again. If this stays, an antivirus may be holding it up.");
            }
        }
    }

    private bool Hold()
    {
        if (api.Hold() is not { } answer)
        {
            return false;
        }
        // A server that has just been started again does not know all its ways yet.
        (invitation, failure) = (answer.IsSettled || !started.Task.IsCompleted ? answer : invitation, null);
        return true;
    }

    private void Launch()
    {
        process?.Dispose();
        (process, launchedAt) = (null, Clock.Now);
        process = new(program, variables);
    }

    private void KeepRunning()
    {
        if (Hold())
        {
            backOff = Clock.Now - launchedAt > SteadyTime ? default : backOff;
        }
        else if (process is { HasExited: false })
        {
            return;
        }
        else if (api.WasStopped)
        {
            failure = "The server has been stopped.";
        }
        else if (Clock.Now - launchedAt >= backOff)
        {
            try
            {
                failure = process?.ExplainExit(dataDirectory).Message ?? "The server has crashed.";
                backOff = Durations.Min(Durations.Max(backOff + backOff, FirstBackOff), LongestBackOff);
                Launch();
            }
            catch (BattleSyncException cause)
            {
                failure = cause.Message;
            }
        }
    }
}
